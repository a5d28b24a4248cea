#include "gridcube/replay/replay.hpp"

#include <algorithm>
#include <numeric>

#include "cube/network.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/cube/calibration.hpp"
#include "gridcube/cube/parameters.hpp"
#include "replay/rank_player.hpp"

namespace gridcube::replay {
namespace {

std::vector<NodeId> parse_placement(std::string_view text, NodeId ranks, std::uint64_t seed) {
  std::vector<NodeId> nodes(ranks);
  std::iota(nodes.begin(), nodes.end(), 0);
  if (!text.starts_with('[')) {
    if (choose(text, std::to_array<std::string_view>({"in-order", "random"})) == 1)
      Random(seed, Stream::homes).shuffle(nodes);
    return nodes;
  }
  std::vector<NodeId> given;
  for (const std::string_view node : split(text.substr(1, text.size() - 2), ','))
    given.push_back(parse_node(node, ranks));
  std::vector<NodeId> sorted = given;
  std::ranges::sort(sorted);
  if (sorted != nodes) throw bad_input("the list must name each of the {} nodes once.", ranks);
  return given;
}

struct Performance {
  cube::Execution execution;
  std::vector<Tally> tallies;
  std::vector<Flow> flows;
};

// One point of a sweep.
struct Production {
  Production(const StreamReader& file, const Settings& point)
      : recording(file),
        ranks(static_cast<NodeId>(parse_whole(file.attributes().text("ranks"), 1, limits::nodes))),
        topology(point.get(topology_parameter,
                           [](std::string_view name) { return topologies().find(name); })),
        node_of(point.get(
            parameter::placement,
            [&](std::string_view text) { return parse_placement(text, ranks, point.seed()); })),
        eager_bytes(std::llround(std::min(point.get(parameter::eager, parse_bytes), 1e18))),
        network(cube::read_network(point)) {
    point.get(parameter::clock,
              [](std::string_view clock) { choose(clock, std::array{parameter::clock.fallback}); });
    if (point.has(cube::parameter::machine)) {
      const cube::Calibration calibration =
          cube::read_calibration(point.text(cube::parameter::machine));
      if (calibration.mpi.empty())
        throw bad_input("{} has no [[mpi]] times.\nMake it with `gridcube calibrate`.",
                        point.text(cube::parameter::machine));
      network.use_measured(calibration.mpi, point);
    }
    // Work is recorded in nanoseconds.
    speed = point.get(parameter::speed, [](std::string_view text) {
      return parse_distribution(
          text, [](std::string_view factor) { return 1e9 * parse_positive(factor); });
    });
    seed = point.seed();
  }

  Performance perform(World& world, Duration latency) const {
    cube::Network varied = network;
    varied.link.latency = latency;
    const cube::Machine machine = varied.machine(Clock::virtual_time, speed, seed);
    Theatre theatre{recording, machine, node_of, eager_bytes};
    theatre.members[0].resize(ranks);
    std::iota(theatre.members[0].begin(), theatre.members[0].end(), 0);
    std::vector<std::int32_t> rank_on(ranks);
    for (std::int32_t rank = 0; rank < ranks; ++rank) rank_on[node_of[rank]] = rank;

    std::deque<RankPlayer> players;
    Performance performance{
        cube::execute(world, *topology.thing(ranks), machine, [&](cube::Node& node) {
          return players.emplace_back(theatre, rank_on[node.id()]).play(node);
        })};
    for (const RankPlayer& player : players) {
      performance.tallies.push_back(player.tally());
      for (const auto& flow : player.flows()) performance.flows.push_back(flow.second);
    }
    performance.tallies = world.gather(std::move(performance.tallies));
    performance.flows = world.gather(std::move(performance.flows));
    std::ranges::sort(performance.tallies, {}, &Tally::rank);
    std::ranges::stable_sort(performance.flows, {}, &Flow::from);
    return performance;
  }

  const StreamReader& recording;
  NodeId ranks;
  Registry<MakeTopology>::Entry topology;
  std::vector<NodeId> node_of;
  std::int64_t eager_bytes;
  cube::Network network;
  Distribution speed;
  std::uint64_t seed = 1;
};

// The time is nearly linear in the latency, so a few secant steps find it. None if it never costs
// 5%.
std::optional<double> tolerated_latency_s(World& world, const Production& production,
                                          Duration time) {
  const double allowed_s = 0.05 * to_seconds(time);
  const double base_s = to_seconds(production.network.link.latency);
  std::pair<double, double> low{0, 0};
  std::optional<std::pair<double, double>> high;
  double added_s = std::max(allowed_s / 1000, 1e-8);
  constexpr int most_replays = 20;
  for (int replays = 0; replays < most_replays && added_s < 1e4 * allowed_s + 1; ++replays) {
    const double cost_s = to_seconds(
        world.broadcast(production.perform(world, from_seconds(base_s + added_s)).execution.time) -
        time);
    if (std::abs(cost_s - allowed_s) <= allowed_s / 100) return base_s + added_s;
    (cost_s < allowed_s ? low : high.emplace()) = {added_s, cost_s};
    if (!high) {
      added_s *= cost_s > allowed_s / 1000 ? allowed_s / cost_s : 1000;
      continue;
    }
    if (high->first - low.first <= std::max(1e-9, high->first / 100)) return base_s + low.first;
    const double share = (allowed_s - low.second) / (high->second - low.second);
    added_s = std::lerp(low.first, high->first, replays % 3 == 2 ? 0.5 : share);
  }
  return high ? std::optional{base_s + low.first} : std::nullopt;
}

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
  for (const Settings& point : options.sweep(parameters())) {
    const Production production(recording, point);
    const Performance performance = production.perform(world, production.network.link.latency);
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
