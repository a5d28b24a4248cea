#pragma once

#include <algorithm>
#include <cstdint>

#include "gridcube/core/time.hpp"

namespace gridcube::balance {

// What a PE or a group reports. Running work shrinks at a known rate, so a report stays true until
// a task arrives or ends, and an unchanged load need not be sent again.
struct Load {
  Time at{};
  // Still to do, with what is left of running tasks.
  double instructions = 0;
  // Of the members that take work.
  double speed = 0;
  double busy_speed = 0;

  double waiting_instructions = 0;
  // No waiting task is smaller.
  double smallest_waiting = 0;
  double fastest_idle = 0;
  std::int32_t waiting_tasks = 0;
  std::int32_t idle_pes = 0;
  // The group asks its parent for help.
  bool escalates = false;

  double instructions_at(Time now) const {
    return std::max(instructions - busy_speed * to_seconds(now - at), 0.0);
  }
  // The paper's L. Needs a speed.
  double seconds_at(Time now) const { return instructions_at(now) / speed; }

  // Counts work that the reporter does not know of yet; negative for work taken away.
  void expect(double more, Time now) {
    instructions = std::max(instructions_at(now) + more, 0.0);
    at = now;
  }

  // Adds a member's report to its group's.
  void include(const Load& member) {
    instructions += member.instructions_at(at);
    speed += member.speed;
    busy_speed += member.busy_speed;
    waiting_instructions += member.waiting_instructions;
    if (member.waiting_tasks > 0 &&
        (waiting_tasks == 0 || member.smallest_waiting < smallest_waiting)) {
      smallest_waiting = member.smallest_waiting;
    }
    waiting_tasks += member.waiting_tasks;
    idle_pes += member.idle_pes;
    fastest_idle = std::max(fastest_idle, member.fastest_idle);
  }
};

}  // namespace gridcube::balance
