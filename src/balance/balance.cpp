#include "gridcube/balance/balance.hpp"

#include <algorithm>

#include "balance/distortion.hpp"
#include "balance/policies/built_in.hpp"
#include "balance/scenario_reader.hpp"
#include "core/line_reader.hpp"
#include "gridcube/core/memory.hpp"
#include "gridcube/core/quantity.hpp"

namespace gridcube::balance {
namespace {

// The scale is 0 unless the user gave one.
Timing read_timing(const Settings& point) {
  return {.clock = point.get(clock_parameter, one_of<Clock>(clock_names)),
          .scale = point.find(parameter::time_scale, parse_positive).value_or(0),
          .effort = point.get(parameter::work, one_of<Effort>(effort_names))};
}

void add_gains(std::span<Result> results) {
  const auto none = std::ranges::find(results, baseline_policy, &Result::policy);
  if (none == results.end() || none->mean_response_s == 0) return;
  for (Result& result : results)
    result.gain_percent = 100 * (1 - result.mean_response_s / none->mean_response_s);
}

// Collective. The results are whole only on rank 0.
std::vector<Result> run_policies(World& world, const Scenario& scenario,
                                 std::span<const std::string> names, Timing timing) {
  // Each policy's result is kept until the gains are known.
  constexpr double bytes_a_row = 64;
  const std::int64_t tasks = std::ssize(scenario.workload.tasks);
  require_memory(static_cast<double>(tasks) *
                     (bytes_a_task + bytes_a_row * static_cast<double>(names.size() - 1)),
                 tasks, "tasks under these policies");

  const auto run_all = [&] {
    std::vector<Result> results;
    for (const std::string& name : names)
      results.push_back(run_policy(world, scenario, name, timing));
    add_gains(results);
    return results;
  };
  if (timing.clock != Clock::wall || timing.scale > 0) return run_all();
  timing.scale = choose_time_scale(world, scenario, names);
  std::vector<Result> results = run_all();
  const double calmer = world.broadcast(world.is_root() ? calmer_time_scale(results) : 0.0);
  if (calmer == 0) return results;
  results.clear();
  timing.scale = calmer;
  return run_all();
}

}  // namespace

Parameters parameters() {
  using namespace parameter;
  static constexpr std::array all{&scenario,
                                  &clock_parameter,
                                  &grid,
                                  &platform,
                                  &speed,
                                  &network_latency,
                                  &network_bandwidth,
                                  &cluster_latency,
                                  &cluster_bandwidth,
                                  &grid_latency,
                                  &grid_bandwidth,
                                  &workload,
                                  &trace_columns,
                                  &trace_unit,
                                  &trace_partition,
                                  &limit,
                                  &load,
                                  &tasks,
                                  &instructions,
                                  &bytes,
                                  &arrivals,
                                  &homes,
                                  &policy,
                                  &order,
                                  &period,
                                  &tolerance,
                                  &net_max,
                                  &clu_max,
                                  &estimate_error,
                                  &work,
                                  &time_scale,
                                  &mtbf,
                                  &mttr,
                                  &failure_level,
                                  &heartbeat,
                                  &seed_parameter};
  return all;
}

void compare_policies(World& world, const Settings& options, const RunSink& sink) {
  const ScenarioFile file(options);
  const auto names = file.settings.list(
      parameter::policy, [](std::string_view name) { return policies().find(name).name; });
  const std::vector<Settings> points = file.settings.sweep(parameters());
  // So that a slip in a later point does not waste the earlier ones.
  for (const Settings& point : std::span(points).subspan(1)) {
    const Timing timing = read_timing(point);
    const Scenario scenario = read_setting(world, file, point, timing.clock);
    for (const std::string& name : names) check_policy(world, scenario, name, timing.clock);
  }
  for (const Settings& point : points) {
    Timing timing = read_timing(point);
    const Scenario scenario = read_scenario(world, file, point, timing.clock);
    for (const std::string& name : names) check_policy(world, scenario, name, timing.clock);
    std::vector<Result> results = run_policies(world, scenario, names, timing);
    if (!world.is_root()) continue;

    for (Result& result : results) {
      Run run = to_run(world, scenario, result);
      // The sink may keep the tables, so the records that they were made from go.
      result = {};
      run.summary.set("fitted", is_fitted(file, point));
      record_options(run.provenance, point, parameters());
      if (!file.text.empty())
        run.provenance.set("scenario_text", file.text)
            .set("scenario_crc32", fmt::format("{:08x}", checksum_of(file.text)));
      sink(std::move(run));
    }
  }
}

}  // namespace gridcube::balance
