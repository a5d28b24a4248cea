#include "gridcube/replay/replay.hpp"

#include <algorithm>
#include <numeric>

#include "gridcube/cube/parameters.hpp"
#include "replay/tolerance.hpp"

namespace gridcube::replay {
namespace {

Table time_table(const Production& production, const std::vector<Tally>& tallies) {
  const auto seconds = [&](const char* name, Duration Tally::*part) {
    return column_of(name, "s", tallies,
                     [&](const Tally& tally) { return to_seconds(tally.*part); });
  };
  return {"times",
          {column_of("rank", "", tallies, &Tally::rank),
           column_of("node", "", production.node_of, std::identity{}),
           seconds("compute_s", &Tally::compute), seconds("transfer_s", &Tally::transfer),
           seconds("waiting_s", &Tally::waiting)}};
}

Run make_run(const World& world, const Production& production, const Performance& performance) {
  const cube::Execution& execution = performance.execution;
  const Record& about = production.recording.attributes();
  Run run =
      label_run(world, Clock::virtual_time, execution.ranks_used, production.seed, execution.wall);
  const std::vector<Flow>& flows = performance.flows;
  run.tables.insert(
      run.tables.end(),
      {time_table(production, performance.tallies),
       {"samples", {{"time_s", "s", Numbers{to_seconds(execution.time)}}}},
       cube::link_table(execution),
       {"matrix",
        {column_of("from", "", flows, &Flow::from), column_of("to", "", flows, &Flow::to),
         column_of("messages", "", flows, &Flow::messages),
         column_of("bytes", "B", flows, &Flow::bytes)}}});

  run.summary.set("program", about["program"])
      .set("topology", production.topology.name)
      .set("nodes", production.ranks)
      .set("size", Value{})
      .set("scaling", "strong")
      .set("time_s", to_seconds(execution.time))
      .set("speedup", Value{})
      .set("efficiency", Value{})
      .set("karp_flatt", Value{})
      .set("value", Value{});
  for (const char* part : {"compute_s", "transfer_s", "waiting_s"}) {
    const Numbers& seconds = run.table("times").numbers(part);
    run.summary.set(fmt::format("mean_{}", part),
                    std::accumulate(seconds.begin(), seconds.end(), 0.0) / production.ranks);
  }
  cube::summarise_links(run.summary, execution);
  const auto total = [&](const char* column) {
    return std::accumulate(run.table("matrix").integers(column).begin(),
                           run.table("matrix").integers(column).end(), std::int64_t{});
  };
  std::int64_t collective_messages = 0;
  for (const Tally& tally : performance.tallies) collective_messages += tally.collective_messages;
  run.summary.set("messages", total("messages") + collective_messages)
      .set("point_to_point_messages", total("messages"))
      .set("point_to_point_bytes", total("bytes"))
      .set("events", about["events"])
      .set("work", "charged");
  production.network.summarise(run.summary, Clock::virtual_time);
  run.provenance.set("recorded_command", about["command_line"]);
  return run;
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

void replay(World& world, const Settings& options, const RunSink& sink) {
  const std::string file = options.text(parameter::recording);
  if (file.empty())
    throw bad_input(
        "name a recording.\nMake one with `mpirun -n 4 gridcube record --out app.h5 -- ./app`.");
  const StreamReader recording(file);
  if (const std::string call = recording.attributes().text("unmodelled"); !call.empty()) {
    throw bad_input(
        "{}: the program used {}, which is not modelled.\nA replay without it would be wrong.",
        file, call);
  }
  const std::vector<Settings> points = options.sweep(parameters());
  // So that a slip in the last point does not waste the others.
  for (const Settings& point : points) std::ignore = Production(recording, point);
  for (const Settings& point : points) {
    const Production production(recording, point);
    const Performance performance = production.perform(world);
    const Duration time = world.broadcast(performance.execution.time);
    const bool searches = !point.flag(parameter::no_tolerance) &&
                          world.broadcast(!performance.execution.links.empty()) &&
                          production.network.delay > 0;
    const auto tolerated_s = searches ? tolerated_latency_s(world, production, time) : std::nullopt;
    if (!world.is_root()) continue;
    Run run = make_run(world, production, performance);
    run.summary.set("tolerated_latency_s", tolerated_s);
    record_options(run.provenance, point, parameters());
    sink(std::move(run));
  }
}

}  // namespace gridcube::replay
