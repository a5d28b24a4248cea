#include <algorithm>
#include <map>

#include "cube/bench_setup.hpp"
#include "gridcube/core/memory.hpp"
#include "gridcube/core/scaling.hpp"
#include "gridcube/core/statistics.hpp"

namespace gridcube::cube {
namespace {

// One node count.
struct Measurement {
  Numbers samples_s;
  Duration wall{};
  Execution last;
  Value value;

  double time_s() const { return quantile(samples_s, 0.5); }
};

void execute_once(World& world, const BenchSetup& setup, NodeId nodes, Measurement& measurement) {
  const Problem problem = setup.problem_for(nodes);
  const std::unique_ptr<Trial> trial = setup.program.thing.make_trial(problem);

  measurement.last = execute(
      world, *setup.topology.thing(nodes), setup.machine_for(problem),
      [&](Node& node) { return trial->run(node); }, [&](NodeId node) { trial->prepare(node); });
  if (world.is_root()) measurement.value = trial->check();
  measurement.samples_s.push_back(to_seconds(measurement.last.time));
  measurement.wall += measurement.last.wall;
}

// The node counts take turns, so that a drift in the machine's speed touches them all alike.
std::map<NodeId, Measurement> measure(World& world, const BenchSetup& setup) {
  std::map<NodeId, Measurement> measurements;
  if (setup.has_baseline() && setup.adds_baseline) measurements[1];
  for (const NodeId nodes : setup.node_counts) measurements[nodes];
  const int warm_ups = setup.clock == Clock::wall ? 1 : 0;
  if (warm_ups > 0) keep_heap_warm();
  for (int round = -warm_ups; round < setup.repeats; ++round) {
    for (auto& [nodes, measurement] : measurements) {
      if (round == 0) measurement = {};
      execute_once(world, setup, nodes, measurement);
    }
  }
  return measurements;
}

double mean_speed(const Machine& machine, NodeId nodes) {
  if (machine.speed.shape == Distribution::Shape::constant) return machine.speed.first;
  double total = 0;
  for (NodeId node = 0; node < nodes; ++node) total += machine.speed_of(node);
  return total / nodes;
}

// The one node of the baseline gets the mean speed of the `nodes`, and not its own lucky draw.
double baseline_s(const BenchSetup& setup, const Measurement& one_node, NodeId nodes) {
  const Machine machine = setup.machine_for(setup.problem_for(nodes));
  return one_node.time_s() * (mean_speed(machine, 1) / mean_speed(machine, nodes));
}

void summarise_scaling(Record& summary, const BenchSetup& setup, NodeId nodes,
                       const std::map<NodeId, Measurement>& measurements) {
  const double time_s = measurements.at(nodes).time_s();
  summary.set("speedup", Value{}).set("efficiency", Value{}).set("karp_flatt", Value{});
  if (!setup.has_baseline() || !measurements.contains(1) || shares_cores(summary) || time_s == 0)
    return;
  const Scaling scaling = (setup.problem_for(nodes).weak ? weak_scaling : strong_scaling)(
      baseline_s(setup, measurements.at(1), nodes), time_s, nodes);
  summary.set("speedup", scaling.speedup)
      .set("efficiency", scaling.efficiency)
      .set("karp_flatt", scaling.karp_flatt);
}

void summarise_machine(Record& summary, const BenchSetup& setup, const Problem& problem) {
  const Machine machine = setup.machine_for(problem);
  const bool wall = setup.clock == Clock::wall;
  summary.set("work", wall ? "cpu" : "charged");
  if (!wall) summary.set("speed_per_s", mean_speed(machine, problem.nodes));
  setup.network.summarise(summary, setup.clock);
}

void summarise_problem(Record& summary, const BenchSetup& setup, const Problem& problem) {
  if (setup.reads(parameter::scaling)) summary.set("scaling", problem.weak ? "weak" : "strong");
  if (setup.reads(parameter::rounds)) summary.set("rounds", problem.rounds);
  if (setup.reads(parameter::bytes)) summary.set("bytes", problem.bytes);
  if (setup.reads(parameter::pattern))
    summary.set("pattern", name_of(problem.pattern, pattern_names));
  if (setup.reads(parameter::serial)) summary.set("serial", problem.serial);
  if (setup.reads(parameter::imbalance)) summary.set("imbalance", problem.imbalance);
}

// An option that no run reads would be recorded as if it had mattered.
void refuse_unread_options(const Settings& options, std::span<const BenchSetup> setups) {
  using namespace parameter;
  for (const Parameter* option :
       {&size, &scaling, &rounds, &bytes, &pattern, &serial, &imbalance}) {
    if (std::ranges::none_of(setups,
                             [&](const BenchSetup& setup) { return setup.reads(*option); })) {
      options.refuse(*option, fmt::format("`{}` does not use this.", options.text(program)));
    }
  }
  if (std::ranges::all_of(setups,
                          [](const BenchSetup& setup) { return setup.clock == Clock::wall; })) {
    for (const Parameter* option : {&speed, &machine})
      options.refuse(*option, "real nodes run at their real speed; this needs `--clock virtual`.");
  }
}

void check_memory(World& world, const BenchSetup& setup) {
  constexpr double bytes_a_node = 480;
  const Problem problem = setup.problem_for(std::ranges::max(setup.node_counts));
  const double in_flight = setup.clock == Clock::wall && setup.reads(parameter::bytes)
                               ? 2.0 * static_cast<double>(problem.bytes)
                               : 0;
  require_memory(
      world, std::min(world.size(), problem.nodes),
      (bytes_a_node + in_flight) * problem.nodes + setup.program.thing.memory_bytes(problem),
      problem.nodes, fmt::format("nodes of {} at this size", setup.program.name));
}

Run make_run(const World& world, const BenchSetup& setup, NodeId nodes,
             const std::map<NodeId, Measurement>& measurements) {
  const Measurement& measurement = measurements.at(nodes);
  const Problem problem = setup.problem_for(nodes);
  Run run =
      label_run(world, setup.clock, measurement.last.ranks_used, problem.seed, measurement.wall);
  run.summary.set("program", setup.program.name)
      .set("topology", setup.topology.name)
      .set("nodes", nodes)
      .set("size", setup.has_baseline() ? Value{problem.size} : Value{})

      .set("time_s", measurement.time_s())
      .set("time_min_s", std::ranges::min(measurement.samples_s))
      .set("time_max_s", std::ranges::max(measurement.samples_s))
      .set("repeat", setup.repeats);
  summarise_scaling(run.summary, setup, nodes, measurements);
  summarise_links(run.summary, measurement.last);
  run.summary.set("value", measurement.value);
  summarise_problem(run.summary, setup, problem);
  summarise_machine(run.summary, setup, problem);
  run.tables.push_back({"samples", {{"time_s", "s", measurement.samples_s}}});
  run.tables.push_back(link_table(measurement.last));
  return run;
}

}  // namespace

Parameters parameters() {
  using namespace parameter;
  static constexpr std::array all{&program,     &clock_parameter, &topology_parameter,
                                  &size,        &scaling,         &rounds,
                                  &bytes,       &pattern,         &serial,
                                  &imbalance,   &machine,         &speed,
                                  &latency,     &bandwidth,       &delay,
                                  &switching,   &nodes,           &repeat,
                                  &no_baseline, &seed_parameter};
  return all;
}

void bench(World& world, const Settings& options, const RunSink& sink) {
  const std::vector<Settings> points = options.sweep(parameters());
  // All are read first, so that a slip in the last does not waste the others.
  std::vector<BenchSetup> setups;
  for (const Settings& point : points) setups.emplace_back(world, point);
  refuse_unread_options(options, setups);
  for (const BenchSetup& setup : setups) check_memory(world, setup);

  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto measurements = measure(world, setups[i]);
    if (!world.is_root()) continue;
    for (const NodeId nodes : setups[i].node_counts) {
      Run run = make_run(world, setups[i], nodes, measurements);
      record_options(run.provenance, points[i], parameters());
      sink(std::move(run));
    }
  }
}

}  // namespace gridcube::cube
