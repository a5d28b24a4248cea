#include <algorithm>

#include "reserve/config.hpp"
#include "reserve/enactment.hpp"

namespace gridcube::reserve {
namespace {

Result emulate(const Config& config, std::int32_t default_nodes) {
  Result result{read_demands(config.source, default_nodes)};
  DemandList& list = result.list;
  Facility facility = config.facility;
  facility.nodes = list.nodes;
  if (const auto [share, notice, flexibility] = config.reserving; share > 0) {
    result.unreserved = figures_of(list, schedule_demands(list.demands, facility));
    reserve_share(list.demands, share, notice, flexibility, facility.seed);
  }
  const Duration started = real_now();
  result.fates = schedule_demands(list.demands, facility);
  result.wall = real_now() - started;
  return result;
}

// Each job starts about one message late, and hands that on to those that follow it.
Timing wall_timing(World& world, const Config& config, const Result& plan) {
  const DemandList& list = plan.list;
  if (list.nodes != world.size())
    throw wrong_rank_count(world, fmt::format("the machine has {} nodes", list.nodes), list.nodes);
  const double span_s = figures_of(list, plan.fates).makespan_s;
  Timing timing{Clock::wall, std::ranges::min(list.demands, {}, &Demand::submit).submit};
  if (config.time_scale) {
    timing.scale = *config.time_scale;
  } else if (span_s > 0) {
    DurationSum runs;
    for (const Demand& demand : list.demands) runs += demand.run;
    const double mean_run_s = runs.seconds() / static_cast<double>(list.demands.size());
    const Lateness late = typical_lateness(world);
    const double delay_s = to_seconds(4 * late.on_host + 2 * late.across_hosts);
    timing.scale = settle_time_scale(planned_distortion * mean_run_s / delay_s, span_s);
  }
  return timing;
}

double mean_delay_s(std::span<const Fate> planned, std::span<const Fate> measured) {
  DurationSum delays;
  for (std::size_t job = 0; job < planned.size(); ++job)
    delays += measured[job].start - planned[job].start;
  return delays.seconds() / static_cast<double>(planned.size());
}

}  // namespace

Result run(World& world, const Config& config) {
  const bool wall = config.clock == Clock::wall;
  const std::int32_t default_nodes = wall && !config.source.trace_file ? world.size() : 0;
  Result result = world.is_root() ? emulate(config, default_nodes) : Result{};
  if (!wall) return result;
  const Timing timing =
      world.broadcast(world.is_root() ? wall_timing(world, config, result) : Timing{});
  const std::vector<Fate> planned = result.fates;
  result.wall = enact(world, result.fates, timing).wall;
  result.time_scale = timing.scale;
  result.mean_start_delay_s = mean_delay_s(planned, result.fates);
  return result;
}

}  // namespace gridcube::reserve
