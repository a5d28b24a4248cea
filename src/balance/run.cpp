// Runs one policy, and works out its figures.
#include <algorithm>

#include "balance/distortion.hpp"
#include "gridcube/balance/parameters.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/statistics.hpp"

namespace gridcube::balance {
namespace {

void add_figures(Result& result, const Scenario& scenario) {
  const Workload& workload = scenario.workload;
  DurationSum response;
  DurationSum busy;
  Numbers responses_s;
  responses_s.reserve(workload.tasks.size());
  Time first = never;
  Time last{};
  for (const Completion& task : result.completions) {
    const Time submit = workload.tasks[task.index].submit;
    response += task.finish - submit;
    responses_s.push_back(to_seconds(task.finish - submit));
    busy += task.finish - task.start;
    first = std::min(first, submit);
    last = std::max(last, task.finish);
    // Every task has a record, but only a completion names a PE in it.
    if (task.pe >= 0) ++result.completed;
    result.reruns += task.reruns;
  }
  result.failures = std::ranges::count(result.incidents, Action::fail, &Incident::action);
  result.mean_response_s = response.seconds() / static_cast<double>(workload.tasks.size());
  result.p99_response_s = quantile(std::move(responses_s), 0.99);
  result.makespan_s = to_seconds(last - first);
  if (result.makespan_s > 0)
    result.utilization = busy.seconds() / result.makespan_s / scenario.grid.pes();
  if (result.timing.clock == Clock::wall && scenario.real_tasks == nullptr)
    result.distortion_percent = 100 * measured_distortion(workload, result.completions);
}

}  // namespace

Tuning default_tuning(const Grid& grid, const Workload& workload) {
  Tuning tuning{.tolerance = parse_number(parameter::tolerance.fallback)};
  Numbers lengths_s;
  const double mean_speed = grid.total_speed() / grid.pes();
  for (const TaskSpec& task : workload.tasks) {
    lengths_s.push_back(task.instructions / mean_speed);
    tuning.tasks_enter_at_root = tuning.tasks_enter_at_root || task.home == no_home;
  }
  const double mean_s = estimate_mean(lengths_s).mean;
  tuning.mean_task = from_seconds(mean_s);
  // Short against the typical task, but where a few long tasks hold most of the work, not so short
  // that reports about the rest swamp the run.
  const double period_s = std::max(quantile(std::move(lengths_s), 0.5) / 4, mean_s / 50);
  tuning.period = std::max<Duration>(from_seconds(std::min(period_s, limits::delay_seconds)),
                                     std::chrono::microseconds{100});
  return tuning;
}

Result run(World& world, const Config& config) {
  const Scenario& scenario = config.scenario;
  History history = simulate(world, scenario, config.policy, config.timing);
  world.together([&] {
    if (!world.is_root()) return;
    add_figures(history.result, scenario);
    // A real task takes what it takes, whatever its estimate was rounded to.
    if (scenario.real_tasks == nullptr) history.rounding.check(history.result);
  });
  return std::move(history.result);
}

}  // namespace gridcube::balance
