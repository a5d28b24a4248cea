#include "gridcube/balance/balance.hpp"

#include "balance/machine_reader.hpp"
#include "balance/scenario_reader.hpp"
#include "core/line_reader.hpp"

namespace gridcube::balance {
namespace {

Unused unused_by_balance(const ScenarioFile& file, const Settings& point) {
  using namespace parameter;
  Unused unused;
  if (point.get(clock_parameter, one_of<Clock>(clock_names)) == Clock::virtual_time)
    unused.add({&work, &time_scale}, "it is for the wall clock.");
  if (!point.has(mtbf))
    unused.refuse({&mttr, &failure_level}, "nothing fails by chance without --mtbf.");
  if (point.has(workload)) {
    unused.refuse(
        {&tasks, &instructions, &arrivals},
        "this is for generated tasks, but a workload file is given. --limit shortens one.");
  } else {
    unused.add({&trace_columns, &trace_unit, &trace_partition},
               "this is for the trace of --workload.");
  }
  if (names_machine_file(point)) unused.add_unless_given(point, {&instructions});
  add_unused_of_machine(unused, file, point);
  return unused;
}

Sweep::Job prepare_comparison(World& world, const ScenarioFile& file, const Settings& point) {
  Record from_file;
  if (!file.text.empty())
    from_file.set("scenario_text", file.text)
        .set("scenario_crc32", fmt::format("{:08x}", checksum_of(file.text)));
  return [&world, from_file, comparison = read_comparison(world, file, point),
          fitted = is_fitted(file, point)](const RunSink& sink) mutable {
    compare(world, std::move(comparison), [&](const Scenario& scenario, const Result& result) {
      Run run = to_run(world, scenario, result);
      run.summary.set("fitted", fitted);
      run.provenance.include(from_file);
      sink(std::move(run));
    });
  };
}

Sweep plan_balance(const Settings& options) {
  const auto file = std::make_shared<const ScenarioFile>(options);
  return {file->settings.sweep(parameters()),
          [file](const Settings& point) { return unused_by_balance(*file, point); },
          [file](World& world, const Settings& point) {
            return prepare_comparison(world, *file, point);
          }};
}

}  // namespace

Parameters parameters() {
  using namespace parameter;
  static constexpr std::array all{&scenario,
                                  &clock_parameter,
                                  &grid,
                                  &platform,
                                  &machine,
                                  &topology,
                                  &nodes,
                                  &ranks_per_node,
                                  &speed,
                                  &network_latency,
                                  &network_bandwidth,
                                  &cluster_latency,
                                  &cluster_bandwidth,
                                  &grid_latency,
                                  &grid_bandwidth,
                                  &machine_parameter::latency,
                                  &machine_parameter::bandwidth,
                                  &machine_parameter::delay,
                                  &machine_parameter::switching,
                                  &machine_parameter::node_latency,
                                  &machine_parameter::node_bandwidth,
                                  &machine_parameter::memory_bandwidth,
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

const Subject& subject() {
  static const Subject balance{"balance",        RunKind::balance,
                               parameters(),     &parameter::scenario,
                               &clock_parameter, plan_balance};
  return balance;
}

}  // namespace gridcube::balance
