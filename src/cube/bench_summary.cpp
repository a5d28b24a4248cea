#include "cube/bench_summary.hpp"

#include <algorithm>

#include "gridcube/core/statistics.hpp"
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
      .set(parameter_key(topology_parameter), config.topology.name)
      .set(parameter_key(parameter::nodes), problem.nodes);
  if (reads(config.program.thing, parameter::size))
    provenance.set(parameter_key(parameter::size),
                   problem.size / (problem.weak ? problem.nodes : 1));
  if (reads(config.program.thing, parameter::rounds))
    provenance.set(parameter_key(parameter::rounds), problem.rounds);
}

}  // namespace

void Measurement::add(Result result) {
  samples_s.push_back(to_seconds(result.execution.time));
  wall += result.execution.wall;
  last = std::move(result);
}

TimedRun Measurement::timed() const {
  return {static_cast<double>(config.problem.nodes), quantile(samples_s, 0.5),
          config.machine.drawn_speed(config.problem.nodes).value_or(1)};
}

Run to_run(const World& world, const BenchSetup& setup, const Measurement& measurement,
           const std::optional<TimedRun>& baseline) {
  const Config& config = measurement.config;
  const Problem& problem = config.problem;
  const Execution& execution = measurement.last.execution;
  const TimedRun timed = measurement.timed();
  Run run = label_run(world, setup.clock, execution.ranks_used, problem.seed, measurement.wall);
  run.summary.set("program", config.program.name)
      .set("topology", config.topology.name)
      .set("nodes", problem.nodes)
      .set("size", setup.has_baseline() ? Value{problem.size} : Value{})
      .set("time_s", timed.time_s)
      .set("time_min_s", std::ranges::min(measurement.samples_s))
      .set("time_max_s", std::ranges::max(measurement.samples_s))
      .set("repeat", setup.repeats);
  const bool scales = baseline && !shares_cores(run.summary) && timed.time_s > 0;
  record_scaling(run.summary,
                 scales ? std::optional{scaling_of(timed, *baseline, problem.weak)} : std::nullopt);
  summarise_links(run.summary, execution);
  run.summary.set("value", measurement.last.value);
  summarise_problem(run.summary, config);

  const std::optional<double> drawn_speed = config.machine.drawn_speed(problem.nodes);
  const bool wall = setup.clock == Clock::wall;
  run.summary.set("work", wall ? "cpu" : "charged");
  if (!wall) run.summary.set("speed_per_s", drawn_speed.value_or(config.machine.speed.first));
  setup.network.summarise(run.summary, setup.clock);
  run.provenance.set("drawn_speed", drawn_speed);
  record_parameters(run.provenance, config);
  run.tables.push_back({"samples", {{"time_s", "s", measurement.samples_s}}});
  run.tables.push_back(link_table(execution));
  return run;
}

}  // namespace gridcube::cube
