#pragma once

#include "balance/fate.hpp"
#include "balance/interconnect.hpp"
#include "balance/protocol.hpp"
#include "balance/rounding.hpp"

namespace gridcube::balance {

// What the members on one rank share.
struct Venue {
  const Scenario& scenario;
  const Roster& roster;
  Interconnect& interconnect;
  MakePolicy make_policy;
  // Zero where no member comes or goes. There are then no heartbeats and no acknowledgements.
  Duration heartbeat{};
  std::size_t samples_per_pe = 0;
  // Under `none` on a grid that changes: a task waits for its PE, and does not go to the root.
  bool tasks_stay_home = false;
  // False under `none` where no task could ever need a manager or a substitute.
  bool members_watch = guarded();

  // Of the event being handled.
  Context* context = nullptr;
  Time now{};

  Traffic traffic;
  RoundingError rounding;
  std::vector<Incident> incidents;

  const Grid& grid() const { return scenario.grid; }
  bool guarded() const { return heartbeat > Duration{}; }
};

}  // namespace gridcube::balance
