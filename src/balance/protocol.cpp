#include "balance/protocol.hpp"

#include <cmath>
#include <numeric>

namespace gridcube::balance {

std::int64_t Traffic::all_migrations() const {
  return std::accumulate(migrations.values.begin(), migrations.values.end(), std::int64_t{});
}

void Traffic::count_moves(Level level, std::int64_t tasks, Duration transit) {
  migrations[level] += tasks;
  for (std::int64_t task = 0; task < tasks; ++task) in_transit += transit;
}

void Traffic::add(const Traffic& other) {
  messages += other.messages;
  reports += other.reports;
  takeovers += other.takeovers;
  in_transit += other.in_transit;
  for (const Level level : group_levels) {
    migrations[level] += other.migrations[level];
    task_bytes[level] += other.task_bytes[level];
    note_bytes[level] += other.note_bytes[level];
    escalations[level] += other.escalations[level];
  }
}

Task make_task(const Scenario& scenario, std::int32_t index) {
  const TaskSpec& spec = scenario.workload.tasks[index];
  if (scenario.estimate_error == 1) return {index, spec, spec.instructions};
  const double slip = 2 * Random(scenario.seed, Stream::estimates, index).uniform() - 1;
  return {index, spec, spec.instructions * std::pow(scenario.estimate_error, slip)};
}

}  // namespace gridcube::balance
