#pragma once

#include "balance/load_log.hpp"
#include "balance/venue.hpp"

namespace gridcube::balance {

// What a run leaves on rank 0.
struct History {
  // By task.
  std::vector<Completion> completions;
  // By PE.
  std::vector<std::int64_t> messages_received;
  std::vector<LoadSample> loads;
  Traffic traffic;
  std::vector<Incident> incidents;
  std::int64_t reruns = 0;
  std::int64_t duplicates = 0;
  Duration heartbeat{};
  Outcome outcome;
  int ranks_used = 1;
};

// Throws if the policy cannot run this scenario on that clock and these ranks.
void check_policy(const World& world, const Scenario& scenario, std::string_view policy,
                  Clock clock);

// Collective. Casts the members and the ledger on the ranks, runs them, and collects their records.
History simulate(World& world, const Scenario& scenario, std::string_view policy, Timing timing);

}  // namespace gridcube::balance
