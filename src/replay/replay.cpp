#include "gridcube/replay/replay.hpp"

#include "gridcube/cube/parameters.hpp"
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

Table time_table(const Config& config, const std::vector<Tally>& tallies) {
  const auto seconds = [&](const char* name, Duration Tally::*part) {
    return column_of(name, "s", tallies,
                     [&](const Tally& tally) { return to_seconds(tally.*part); });
  };
  return {"times",
          {column_of("rank", "", tallies, &Tally::rank),
           column_of("node", "", config.node_of, std::identity{}),
           seconds("compute_s", &Tally::compute), seconds("transfer_s", &Tally::transfer),
           seconds("waiting_s", &Tally::waiting)}};
}

Run to_run(const World& world, const Config& config, const Result& result) {
  const cube::Execution& execution = result.execution;
  const Record& about = config.recording->attributes();
  Run run =
      label_run(world, Clock::virtual_time, execution.ranks_used, config.seed, execution.wall);
  const std::vector<Flow>& flows = result.flows;
  run.tables.insert(
      run.tables.end(),
      {time_table(config, result.tallies),
       {"samples", {{"time_s", "s", Numbers{to_seconds(execution.time)}}}},
       cube::link_table(execution),
       {"matrix",
        {column_of("from", "", flows, &Flow::from), column_of("to", "", flows, &Flow::to),
         column_of("messages", "", flows, &Flow::messages),
         column_of("bytes", "B", flows, &Flow::bytes)}}});

  run.summary.set("program", about["program"])
      .set("topology", config.topology.name)
      .set("nodes", config.ranks)
      .set("size", Value{})
      .set("scaling", "strong")
      .set("time_s", to_seconds(execution.time));
  record_scaling(run.summary, std::nullopt);
  const auto mean_s = [&](Duration Tally::*part) {
    DurationSum sum;
    for (const Tally& tally : result.tallies) sum += tally.*part;
    return sum.seconds() / config.ranks;
  };
  run.summary.set("value", Value{})
      .set("mean_compute_s", mean_s(&Tally::compute))
      .set("mean_transfer_s", mean_s(&Tally::transfer))
      .set("mean_waiting_s", mean_s(&Tally::waiting));
  cube::summarise_links(run.summary, execution);
  run.summary
      .set("messages",
           total(flows, &Flow::messages) + total(result.tallies, &Tally::collective_messages))
      .set("point_to_point_messages", total(flows, &Flow::messages))
      .set("point_to_point_bytes", total(flows, &Flow::bytes))
      .set("events", about["events"])
      .set("work", "charged");
  config.network.summarise(run.summary, Clock::virtual_time);
  // Recordings of one command at several rank counts make a curve.
  run.provenance.set("recorded_command", about["command_line"])
      .set(parameter_key("recorded-command"), about["command_line"])
      .set("digest_command", about["digest_command"])
      .set(parameter_key(cube::parameter::nodes), config.ranks)
      .set(parameter_key(topology_parameter), config.topology.name)
      .set("drawn_speed", config.machine().drawn_speed(config.ranks));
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
    const bool searches = seeks_tolerance && world.broadcast(!result.execution.links.empty()) &&
                          config.network.delay > 0;
    const auto tolerated_s = searches ? tolerated_latency_s(world, config, time) : std::nullopt;
    if (!world.is_root()) return;
    Run run = to_run(world, config, result);
    run.summary.set("tolerated_latency_s", tolerated_s);
    sink(std::move(run));
  };
}

Unused unused_by_replay(const Settings& point) {
  using namespace cube::parameter;
  Unused unused;
  if (point.has(machine)) unused.add_unless_given(point, {&latency, &bandwidth});
  return unused;
}

Sweep plan_replay(const Settings& options) {
  return {options.sweep(parameters()), unused_by_replay, prepare_replay};
}

}  // namespace

Parameters parameters() {
  using namespace cube::parameter;
  static constexpr std::array all{&parameter::recording,
                                  &parameter::clock,
                                  &topology_parameter,
                                  &parameter::speed,
                                  &machine,
                                  &latency,
                                  &bandwidth,
                                  &delay,
                                  &switching,
                                  &parameter::placement,
                                  &parameter::eager,
                                  &parameter::no_tolerance,
                                  &seed_parameter};
  return all;
}

const Subject& subject() {
  static const Subject replay{"replay",          RunKind::replay,
                              parameters(),      &parameter::recording,
                              &parameter::clock, plan_replay};
  return replay;
}

}  // namespace gridcube::replay
