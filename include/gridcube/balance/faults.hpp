#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "gridcube/platform/grid.hpp"

namespace gridcube::balance {

enum class Action { join, leave, fail, speed };
inline constexpr auto action_names =
    std::to_array<std::string_view>({"join", "leave", "fail", "speed"});

// One of a scenario's events.
struct Change {
  Time at{};
  Action action = Action::fail;
  Range pes;
  // For `speed`: each member's new speed.
  double speed = 0;
};

// How the grid changes during a run. Only the member concerned is told.
struct Faults {
  std::vector<Change> changes;

  // Each group of this level fails, and is repaired, after exponential times with these means.
  Level failing_level = Level::pe;
  std::optional<Duration> mtbf;
  std::optional<Duration> mttr;

  // The default suits the period, the links and the clock.
  std::optional<Duration> heartbeat;

  // Whether members may come and go, and so must watch each other.
  bool need_heartbeats() const;
};

}  // namespace gridcube::balance
