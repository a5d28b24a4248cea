#include "gridcube/replay/replay.hpp"

#include <algorithm>

#include "network/summary.hpp"
#include "replay/tolerance.hpp"
#include "results/fingerprint.hpp"

namespace gridcube::replay {
namespace {

template <class Row>
std::int64_t total(const std::vector<Row>& rows, std::int64_t Row::*count) {
  std::int64_t sum = 0;
  for (const Row& row : rows) sum += row.*count;
  return sum;
}

Table time_table(const Config& config, const std::vector<RankTimes>& ranks) {
  const auto seconds = [&](const char* name, Duration RankTimes::*part) {
    return column_of(name, "s", ranks,
                     [&](const RankTimes& times) { return to_seconds(times.*part); });
  };
  return {"times",
          {column_of("rank", "", ranks, &RankTimes::rank),
           column_of("node", "", config.places,
                     [&](Rank place) { return place / config.ranks_per_node; }),
           seconds("compute_s", &RankTimes::compute), seconds("transfer_s", &RankTimes::transfer),
           seconds("waiting_s", &RankTimes::waiting)}};
}

Table flow_table(const std::vector<Flow>& flows) {
  return {"matrix",
          {column_of("from", "", flows, &Flow::from), column_of("to", "", flows, &Flow::to),
           column_of("messages", "", flows, &Flow::messages),
           column_of("bytes", "B", flows, &Flow::bytes)}};
}

void summarise_times(Record& summary, const std::vector<RankTimes>& ranks) {
  const auto mean_s = [&](Duration RankTimes::*part) {
    DurationSum sum;
    for (const RankTimes& times : ranks) sum += times.*part;
    return sum.seconds() / static_cast<double>(ranks.size());
  };
  summary.set("mean_compute_s", mean_s(&RankTimes::compute))
      .set("mean_transfer_s", mean_s(&RankTimes::transfer))
      .set("mean_waiting_s", mean_s(&RankTimes::waiting))
      .set("blocked_in_tests_s",
           to_seconds(std::ranges::max(ranks, {}, &RankTimes::in_tests).in_tests));
}

Run to_run(const World& world, const Config& config, const Result& result) {
  const network::Job job = config.job();
  const network::Execution& execution = result.execution;
  const Record& about = config.recording->attributes();
  Run run = label_run(world, job.clock, execution.ranks_used, config.platform.seed, execution.wall);
  run.summary.set("program", about["program"])
      .set("topology", config.platform.topology.name)
      .set("nodes", job.nodes())
      .set("ranks_per_node", job.ranks_per_node)
      .set("processes", job.ranks)
      .set("size", Value{})
      .set("scaling", "strong")
      .set("time_s", to_seconds(execution.time));
  record_scaling(run.summary, std::nullopt);
  run.summary.set("value", Value{});
  summarise_times(run.summary, result.times);
  network::summarise_traffic(run.summary, job.topology, execution);
  run.summary.set("point_to_point_messages", total(result.flows, &Flow::messages))
      .set("point_to_point_bytes", total(result.flows, &Flow::bytes))
      .set("events", about["events"])
      .set("work", "charged");
  network::summarise_machine(run.summary, job);
  network::record_job(run.provenance, job);
  // Recordings of one command at several rank counts make a curve.
  run.provenance.set("recorded_command", about["command_line"])
      .set(parameter_key("recorded-command"), about["command_line"])
      .set("digest_command", about["digest_command"])
      .set("drawn_speed", config.platform.mean_speed(job.nodes()));
  run.tables.insert(run.tables.end(),
                    {time_table(config, result.times),
                     {"samples", {{"time_s", "s", Numbers{to_seconds(execution.time)}}}},
                     network::link_table(job.topology, execution),
                     flow_table(result.flows)});
  return run;
}

std::shared_ptr<const StreamReader> open_recording(const std::string& file) {
  if (file.empty())
    throw bad_input(
        "name a recording.\nMake one with `mpirun -n 4 gridcube record --out app.h5 -- ./app`.");
  auto recording = std::make_shared<const StreamReader>(file);
  if (const std::string call = recording->attributes().text("unmodelled"); !call.empty()) {
    throw bad_input(
        "{}: the program used {}, which is not modelled.\nA replay without it would be wrong.",
        file, call);
  }
  return recording;
}

Sweep::Job prepare_replay(World& world, const Settings& point) {
  return [&world, config = read_config(open_recording(point.text(parameter::recording)), point),
          seeks_tolerance = !point.flag(parameter::no_tolerance)](const RunSink& sink) {
    const Result result = run(world, config);
    const Duration time = world.broadcast(result.execution.time);
    // Links with their own costs have no one latency.
    const bool searches = seeks_tolerance && config.platform.hosts.empty() &&
                          world.broadcast(!result.execution.links.empty()) &&
                          config.platform.delay > 0;
    const auto tolerated_s = searches ? tolerated_latency_s(world, config, time) : std::nullopt;
    if (!world.is_root()) return;
    Run run = to_run(world, config, result);
    run.summary.set("tolerated_latency_s", tolerated_s);
    sink(std::move(run));
  };
}

Unused unused_by_replay(const Settings& point) {
  Unused unused;
  network::add_replaced_defaults(unused, point);
  return unused;
}

Sweep plan_replay(const Settings& options) {
  return {options.sweep(parameters()), unused_by_replay, prepare_replay};
}

}  // namespace

Parameters parameters() {
  using namespace parameter;
  static const std::vector all = network::with_machine_parameters(
      std::array{&recording, &parameter::clock, &topology_parameter, &speed},
      std::array{&placement, &no_tolerance, &seed_parameter});
  return all;
}

const Subject& subject() {
  static const Subject replay{"replay",          RunKind::replay,
                              parameters(),      &parameter::recording,
                              &parameter::clock, plan_replay};
  return replay;
}

}  // namespace gridcube::replay
