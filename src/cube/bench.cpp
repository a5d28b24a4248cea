#include <algorithm>
#include <map>

#include "cube/bench_summary.hpp"
#include "cube/programs/built_in.hpp"
#include "gridcube/core/memory.hpp"
#include "network/diagnosis.hpp"

namespace gridcube::cube {
namespace {

Result run_as(World& world, const Config& config, const network::Job& job) {
  const std::unique_ptr<Trial> trial = config.program.thing.make_trial(config.problem);
  Result result{.execution = execute(
                    world, job, [&](Node& node) { return trial->run(node); },
                    [&](NodeId node) { trial->prepare(node); })};
  if (world.is_root()) result.value = trial->check();
  result.time_s = to_seconds(result.execution.time) / calls_in(config);
  if (mpi_call_of(config.program.name)) result.rounds = config.problem.rounds;
  return result;
}

Result run_profiled(World& world, Config config, const BenchSetup& setup) {
  config.profiling = setup.profiling;
  return run(world, config);
}

// The node counts take turns, so that a drift in the machine's speed touches them all alike.
void measure_series(World& world, const BenchSetup& setup, const RunSink& sink) {
  std::map<NodeId, Measurement> series;
  if (setup.needs_one_node()) series.try_emplace(1, Measurement{setup.config_for(1)});
  for (const NodeId nodes : setup.node_counts)
    series.try_emplace(nodes, Measurement{setup.config_for(nodes)});
  keep_heap_warm();
  for (const auto& warming_up : series) run(world, warming_up.second.config);
  for (int round = 0; round < setup.repeats; ++round) {
    for (auto& [nodes, measurement] : series) measurement.add(run(world, measurement.config));
  }
  // A profile would slow the runs that are timed.
  for (auto& [nodes, measurement] : series) {
    if (setup.profiling != network::Profiling::off && measurement.last.topology)
      measurement.diagnosed = run_profiled(world, measurement.config, setup).execution;
  }
  if (!world.is_root()) return;
  const auto baseline = setup.needs_one_node() ? std::optional{series.at(1).timed()} : std::nullopt;
  for (const NodeId nodes : setup.node_counts)
    sink(to_run(world, setup, series.at(nodes), baseline));
}

void emulate_series(World& world, const BenchSetup& setup, const RunSink& sink) {
  const auto emulate = [&](NodeId nodes) {
    Measurement measurement{setup.config_for(nodes)};
    measurement.add(run_profiled(world, measurement.config, setup));
    measurement.diagnosed = measurement.last.execution;
    if (setup.asks_what_if) {
      measurement.what_if = network::ask_what_if(
          job_of(measurement.config, *measurement.last.topology),
          [&](const network::Job& job) { return run_as(world, measurement.config, job).time_s; });
    }
    return measurement;
  };
  const auto one_node = setup.needs_one_node() ? std::optional{emulate(1)} : std::nullopt;
  const auto baseline = one_node ? std::optional{one_node->timed()} : std::nullopt;
  for (const NodeId nodes : setup.node_counts) {
    const Measurement measurement = nodes == 1 && one_node ? *one_node : emulate(nodes);
    if (world.is_root()) sink(to_run(world, setup, measurement, baseline));
  }
}

void check_memory(World& world, const BenchSetup& setup) {
  const double bytes_a_node = setup.profiling == network::Profiling::off ? 480 : 800;
  const Problem problem = setup.config_for(std::ranges::max(setup.node_counts)).problem;
  const bool wall = setup.common.clock == Clock::wall;
  const bool moves_bytes = wall && reads(setup.common.program.thing, parameter::bytes);
  const double in_flight = moves_bytes ? 2.0 * static_cast<double>(problem.bytes) : 0;
  require_memory(
      world, std::min(wall ? world.size() : useful_virtual_ranks(world), problem.nodes),
      (bytes_a_node + in_flight) * problem.nodes + setup.common.program.thing.memory_bytes(problem),
      problem.nodes, fmt::format("nodes of {} at this size", setup.common.program.name));
}

Sweep::Job prepare_series(World& world, const Settings& point) {
  BenchSetup setup(world, point);
  check_memory(world, setup);
  return [&world, setup = std::move(setup)](const RunSink& sink) {
    (setup.common.clock == Clock::wall ? measure_series : emulate_series)(world, setup, sink);
  };
}

Sweep plan_bench(const Settings& options) {
  return {options.sweep(parameters()), unused_by_bench, prepare_series};
}

}  // namespace

Result run(World& world, const Config& config) {
  const Problem& problem = config.problem;
  const std::optional<MpiBenchmark> call = mpi_call_of(config.program.name);
  if (call && config.clock == Clock::wall) {
    const MpiTiming timing =
        time_mpi_benchmark(world, *call, problem.nodes, problem.bytes,
                           problem.rounds > 0 ? std::optional{problem.rounds} : std::nullopt);
    return {.time_s = to_seconds(timing.call),
            .execution = {.wall = timing.wall, .ranks_used = problem.nodes},
            .rounds = timing.calls};
  }

  // Each real rank has a node of the topology to itself.
  const NodeId nodes = config.clock == Clock::wall ? problem.nodes : config.nodes();
  std::shared_ptr<const Topology> topology = config.platform.topology.make(nodes);
  network::Job job = job_of(config, *topology);
  job.ranks_per_node = problem.nodes / nodes;
  Result result = run_as(world, config, job);
  result.topology = std::move(topology);
  return result;
}

const Subject& subject() {
  static Subject bench{"bench",          RunKind::bench, {}, &parameter::program,
                       &clock_parameter, plan_bench};
  bench.parameters = parameters();
  return bench;
}

}  // namespace gridcube::cube
