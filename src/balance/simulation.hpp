#pragma once

#include "balance/rounding.hpp"
#include "gridcube/balance/scenario.hpp"

namespace gridcube::balance {

// What a run leaves on rank 0.
struct History {
  // With its records, but not yet the figures that follow from them.
  Result result;
  RoundingError rounding;
  // On all ranks.
  std::int64_t events = 0;
};

// Throws if the policy cannot run this scenario on that clock and these ranks.
void check_policy(const World& world, const Scenario& scenario, std::string_view policy,
                  Clock clock);

// Collective. Casts the members and the ledger on the ranks, runs them, and collects their records.
History simulate(World& world, const Scenario& scenario, std::string_view policy, Timing timing);

}  // namespace gridcube::balance
