#pragma once

#include "balance/fate.hpp"
#include "balance/protocol.hpp"

namespace gridcube::balance {

// What befell one member.
struct Incident {
  Time time{};
  PeId pe = 0;
  Action action = Action::join;
};

// What the members on one rank share.
struct Venue {
  const Scenario& scenario;
  const Roster& roster;
  MakePolicy make_policy;
  // Zero where no member comes or goes. There are then no heartbeats and no acknowledgements.
  Duration heartbeat{};
  std::size_t samples_per_pe = 0;

  // Of the event being handled.
  Context* context = nullptr;
  Time now{};

  Traffic traffic;
  std::vector<Incident> incidents;

  const Grid& grid() const { return scenario.grid; }
  bool guarded() const { return heartbeat > Duration{}; }
};

}  // namespace gridcube::balance
