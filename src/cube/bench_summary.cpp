#include "cube/bench_summary.hpp"

#include <algorithm>

#include "cube/programs/built_in.hpp"
#include "gridcube/core/statistics.hpp"
#include "network/diagnosis.hpp"
#include "network/job_options.hpp"
#include "network/library.hpp"
#include "network/summary.hpp"
#include "results/fingerprint.hpp"

namespace gridcube::cube {
namespace {

void summarise_problem(Record& summary, const Config& config) {
  const Problem& problem = config.problem;
  const auto uses = [&](const Parameter& option) { return reads(config.program.thing, option); };
  if (uses(parameter::scaling)) summary.set("scaling", problem.weak ? "weak" : "strong");
  if (uses(parameter::rounds)) summary.set("rounds", problem.rounds);
  if (uses(parameter::bytes)) summary.set("bytes", problem.bytes);
  if (uses(parameter::pattern)) summary.set("pattern", name_of(problem.pattern, pattern_names));
  if (uses(parameter::serial)) summary.set("serial", problem.serial);
  if (uses(parameter::imbalance)) summary.set("imbalance", problem.imbalance);
}

// As they came out, so that a default and the same value given make one fingerprint.
void record_parameters(Record& provenance, const Config& config) {
  const Problem& problem = config.problem;
  provenance.set(parameter_key(parameter::program), config.program.name)
      .set(parameter_key(parameter::nodes), config.nodes())
      .set(parameter_key("ranks-per-node"), config.ranks_per_node);
  if (reads(config.program.thing, parameter::size))
    provenance.set(parameter_key(parameter::size),
                   problem.size / (problem.weak ? problem.nodes : 1));
  if (reads(config.program.thing, parameter::rounds))
    provenance.set(parameter_key(parameter::rounds), problem.rounds);
}

// That of an MPI benchmark's collective, if it is one.
Value algorithm_of(const Config& config) {
  const std::optional<MpiBenchmark> benchmark = mpi_call_of(config.program.name);
  auto call = benchmark ? collective_of(*benchmark, config.problem.bytes) : std::nullopt;
  if (!call) return {};
  call->ranks = config.problem.nodes;
  std::optional<network::Layout> layout;
  if (config.ranks_per_node > 1)
    call->layout = &layout.emplace(network::layout_in_order(call->ranks, config.ranks_per_node));
  return network::Library(config.platform.mpi).algorithm_name(*call);
}

void summarise_network(Run& run, const Config& config, const Result& result) {
  const network::Job job = job_of(config, *result.topology);
  network::summarise_traffic(run.summary, job.topology, result.execution);
  network::summarise_machine(run.summary, job);
  if (const Value algorithm = algorithm_of(config); algorithm.index() != 0)
    run.summary.set("algorithm", algorithm);
  network::record_job(run.provenance, job);
  run.tables.push_back(network::link_table(job.topology, result.execution));
}

}  // namespace

network::Job job_of(const Config& config, const Topology& topology) {
  return {config.platform,       topology,        config.clock, config.problem.nodes,
          config.ranks_per_node, config.profiling};
}

double calls_in(const Config& config) {
  const std::optional<MpiBenchmark> call = mpi_call_of(config.program.name);
  return call
             ? static_cast<double>(config.problem.rounds) * (call == MpiBenchmark::pingpong ? 2 : 1)
             : 1;
}

void Measurement::add(Result result) {
  samples_s.push_back(result.time_s);
  wall += result.execution.wall;
  last = std::move(result);
}

TimedRun Measurement::timed() const {
  return {static_cast<double>(config.problem.nodes), quantile(samples_s, 0.5),
          config.platform.mean_speed(config.nodes()).value_or(1)};
}

Run to_run(const World& world, const BenchSetup& setup, const Measurement& measurement,
           const std::optional<TimedRun>& baseline) {
  const Config& config = measurement.config;
  const Problem& problem = config.problem;
  const Execution& execution = measurement.last.execution;
  const TimedRun timed = measurement.timed();
  Run run = label_run(world, config.clock, execution.ranks_used, problem.seed, measurement.wall);
  run.summary.set("program", config.program.name)
      .set("topology", measurement.last.topology ? Value{config.platform.topology.name} : Value{})
      .set("nodes", config.nodes())
      .set("ranks_per_node", config.ranks_per_node)
      .set("processes", problem.nodes)
      .set("size", setup.has_baseline() ? Value{problem.size} : Value{})
      .set("time_s", timed.time_s)
      .set("time_min_s", std::ranges::min(measurement.samples_s))
      .set("time_max_s", std::ranges::max(measurement.samples_s))
      .set("repeat", setup.repeats);
  const bool scales = baseline && !shares_cores(run.summary) && timed.time_s > 0;
  record_scaling(run.summary,
                 scales ? std::optional{scaling_of(timed, *baseline, problem.weak)} : std::nullopt);
  run.summary.set("value", measurement.last.value);
  summarise_problem(run.summary, config);
  if (measurement.last.rounds > 0) run.summary.set("rounds", measurement.last.rounds);

  const std::optional<double> drawn_speed = config.platform.mean_speed(config.nodes());
  const bool wall = config.clock == Clock::wall;
  run.summary.set("work", wall ? "cpu" : "charged");
  if (!wall) run.summary.set("speed_per_s", drawn_speed.value_or(config.platform.speed.first));
  run.provenance.set("drawn_speed", drawn_speed);
  record_parameters(run.provenance, config);
  run.tables.push_back({"samples", {{"time_s", "s", measurement.samples_s}}});
  if (measurement.last.topology) {
    summarise_network(run, config, measurement.last);
    network::Job job = job_of(config, *measurement.last.topology);
    job.profiling = setup.profiling;
    network::add_diagnosis(run, job, measurement.diagnosed, 1 / calls_in(config));
    network::add_what_if(run.summary, measurement.what_if);
    const bool should_compute = !wall && !only_communicates(config.program.name);
    if (should_compute && measurement.diagnosed.profile && run.summary.number("max_compute_s") == 0)
      run.summary.set(
          "caveats",
          "The program charged no work, so its time is that of its messages alone. The "
          "virtual clock counts only what is awaited with node.compute(operations, ...).");
    const Platform& platform = config.platform;
    if (!wall && setup.has_baseline() && platform.origin.nodes > 0 && platform.rates.empty())
      run.summary.set("calibration",
                      run.summary.text("calibration") + " Its processor's speed was not measured.");
  } else {
    run.summary.set("links", "real")
        .set("library", std::string(split(world.mpi_library(), ',').front()));
  }
  return run;
}

}  // namespace gridcube::cube
