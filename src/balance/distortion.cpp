#include "balance/distortion.hpp"

#include <algorithm>
#include <cmath>

namespace gridcube::balance {
namespace {

// What an event costs a real rank, waking included, and the share of the cores that events may
// take.
constexpr double event_cost_s = 10e-6;
constexpr double busy_share = 0.33;

std::vector<Completion> by_pe_and_start(std::span<const Completion> completions) {
  std::vector<Completion> schedule(completions.begin(), completions.end());
  std::ranges::sort(schedule, {}, [](const Completion& task) {
    return std::pair{task.pe, task.start};
  });
  return schedule;
}

// The total response if each task took `length(task)` seconds, in the same order on the same PEs.
template <class Length>
double replay(const Workload& workload, std::span<const Completion> schedule, Length length) {
  double total_s = 0;
  double free_s = 0;
  PeId pe = 0;
  for (const Completion& task : schedule) {
    if (std::exchange(pe, task.pe) != task.pe) free_s = 0;
    free_s = std::max(free_s, to_seconds(task.ready)) + length(task);
    total_s += free_s - to_seconds(workload.tasks[task.index].submit);
  }
  return total_s;
}

double modelled_length(const Completion& task) { return to_seconds(task.length); }

double makespan_s(const Workload& workload, const History& history) {
  return to_seconds(std::ranges::max(history.result.completions, {}, &Completion::finish).finish -
                    std::ranges::min(workload.tasks, {}, &TaskSpec::submit).submit);
}

// Of the moves, those within groups that span hosts.
double share_across_hosts(const World& world, const Scenario& scenario, const Traffic& traffic) {
  const Grid& grid = scenario.grid;
  const auto host_of = [&](PeId pe) { return world.allocation().host_of(scenario.rank_of(pe)); };
  Level lowest_spanning = above(Level::grid);
  for (PeId pe = 1; pe < grid.pes(); ++pe) {
    if (host_of(pe) != host_of(pe - 1))
      lowest_spanning = std::min(lowest_spanning, grid.common_level(pe - 1, pe));
  }
  std::int64_t across = 0;
  std::int64_t all = 1;
  for (const Level level : group_levels) {
    all += traffic.migrations[level];
    if (level >= lowest_spanning) across += traffic.migrations[level];
  }
  return static_cast<double>(across) / static_cast<double>(all);
}

// Lowers `scale` until the rehearsal, with every event late, is distorted no more than planned.
double limit_by_lateness(double scale, const Workload& workload, const History& history,
                         double timer_s, double message_s) {
  const std::vector<Completion> schedule = by_pe_and_start(history.result.completions);
  const double allowed_s = replay(workload, schedule, modelled_length) * (1 + planned_distortion);
  const auto late_length = [&](const Completion& task) {
    // Late messages hold up a PE only if it was waiting for the task.
    const int messages = task.start == task.ready ? task.moves : 0;
    return modelled_length(task) + scale * (timer_s + messages * message_s);
  };
  constexpr int most_steps = 200;
  for (int step = 0; step < most_steps && replay(workload, schedule, late_length) > allowed_s;
       ++step) {
    scale *= 0.8;
  }
  return scale;
}

}  // namespace

double measured_distortion(const Workload& workload, std::span<const Completion> completions) {
  double measured_s = 0;
  for (const Completion& task : completions)
    measured_s += to_seconds(task.finish - workload.tasks[task.index].submit);
  return measured_s / replay(workload, by_pe_and_start(completions), modelled_length) - 1;
}

double choose_time_scale(World& world, const Scenario& scenario,
                         std::span<const std::string> policies) {
  std::vector<History> rehearsals;
  for (const std::string& policy : policies) {
    rehearsals.push_back(
        simulate(world, scenario, policy, {.clock = Clock::virtual_time, .shared = false}));
  }
  if (!world.is_root()) return world.broadcast(0.0);

  double longest_s = 0;
  for (const History& history : rehearsals)
    longest_s = std::max(longest_s, makespan_s(scenario.workload, history));
  if (longest_s == 0) return world.broadcast(1.0);
  const double cores = world.size() / std::max(world.allocation().crowding(world.size()), 1.0);
  double scale = longest_s;
  for (const History& history : rehearsals) {
    const double least_real_s =
        static_cast<double>(history.events) * event_cost_s / cores / busy_share;
    scale = std::min(scale, makespan_s(scenario.workload, history) / least_real_s);
    const Lateness late = typical_lateness(world);
    const double remote = share_across_hosts(world, scenario, history.result.traffic);
    scale = limit_by_lateness(scale, scenario.workload, history, to_seconds(late.on_host),
                              to_seconds(late.on_host) + remote * to_seconds(late.across_hosts));
  }
  return world.broadcast(settle_time_scale(scale, longest_s));
}

double calmer_time_scale(std::span<const Result> results) {
  double worst = 0;
  double longest_s = 0;
  for (const Result& result : results) {
    worst = std::max(worst, result.distortion_percent.value_or(0) / 100);
    longest_s = std::max(longest_s, result.makespan_s);
  }
  if (worst <= promised_distortion) return 0;
  // No scale helps on cores that other programs have taken, so the price of trying is bounded.
  constexpr double most_slowing = 4;
  const double scale = results[0].timing.scale / std::min(worst / planned_distortion, most_slowing);
  return longest_s / scale > longest_default_run_s / 2 ? 0 : settle_time_scale(scale, longest_s);
}

}  // namespace gridcube::balance
