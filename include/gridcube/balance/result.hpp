#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gridcube/balance/faults.hpp"
#include "gridcube/runtime/engine.hpp"

namespace gridcube::balance {

// The run of a task that finished first.
struct Completion {
  // Its position in the workload.
  std::int32_t index = 0;
  PeId pe = -1;
  // These two cover the task's whole life, with any attempts that were lost.
  std::int32_t moves = 0;
  std::int32_t reruns = 0;
  // When the PE could have started it, had it been idle.
  Time ready{};
  Time start{};
  Time finish{};
  // What the model says that it takes.
  Duration length{};
};

struct LoadSample {
  Time time{};
  double load_s = 0;
  PeId pe = 0;
};

// What befell one member.
struct Incident {
  Time time{};
  PeId pe = 0;
  Action action = Action::join;
};

// One PE's messages to and from other PEs. Some that are sent never arrive.
struct MessageCounts {
  PeId pe = 0;
  std::int64_t sent = 0;
  std::int64_t received = 0;
};

// Between PEs, by the lowest level that joins them. The user's submissions are left out.
struct Traffic {
  std::int64_t messages = 0;
  std::int64_t reports = 0;
  std::int64_t takeovers = 0;
  // Moves that arrived.
  PerLevel<std::int64_t> migrations;
  PerLevel<std::int64_t> task_bytes;
  PerLevel<std::int64_t> note_bytes;
  // By the level that was asked for help.
  PerLevel<std::int64_t> escalations;
  // By the link model on both clocks: a real delay, multiplied by the time scale, would swamp it.
  DurationSum in_transit;

  std::int64_t all_migrations() const;
  void count_moves(Level level, std::int64_t tasks, Duration transit);
  void add(const Traffic& other);
};

// One policy's run of a scenario. Times are the scenario's, except for `wall`.
struct Result {
  std::string policy;
  // With the clock that every figure comes from.
  Timing timing;
  int ranks_used = 1;
  // Real time from the first event to the last.
  Duration wall{};
  // Zero where no member comes or goes.
  Duration heartbeat{};

  double mean_response_s = 0;
  double p99_response_s = 0;
  double makespan_s = 0;
  double utilization = 0;
  // Only for modelled tasks on the wall clock.
  std::optional<double> distortion_percent;
  // Only where `none` ran too.
  std::optional<double> gain_percent;

  std::int64_t completed = 0;
  std::int64_t reruns = 0;
  std::int64_t duplicates = 0;
  std::int64_t failures = 0;
  Traffic traffic;

  // By task.
  std::vector<Completion> completions;
  // By PE.
  std::vector<MessageCounts> messages;
  std::vector<LoadSample> loads;
  // In order of time.
  std::vector<Incident> incidents;
};

}  // namespace gridcube::balance
