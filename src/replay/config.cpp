#include "replay/config.hpp"

#include <algorithm>
#include <deque>
#include <numeric>

#include "gridcube/core/quantity.hpp"
#include "gridcube/cube/calibration.hpp"
#include "gridcube/cube/parameters.hpp"
#include "gridcube/replay/replay.hpp"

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

// Work is recorded in nanoseconds.
double parse_nanoseconds_per_s(std::string_view factor) { return 1e9 * parse_positive(factor); }

cube::Execution play(World& world, const Config& config,
                     const std::function<void(const RankPlayer&)>& afterwards) {
  const NodeId ranks = config.ranks;
  const cube::Machine machine = config.machine();
  Theatre theatre{*config.recording, machine, config.node_of, config.eager_bytes};
  theatre.members[0].resize(ranks);
  std::iota(theatre.members[0].begin(), theatre.members[0].end(), 0);
  std::vector<std::int32_t> rank_on(ranks);
  for (std::int32_t rank = 0; rank < ranks; ++rank) rank_on[config.node_of[rank]] = rank;

  std::deque<RankPlayer> players;
  cube::Execution execution =
      cube::execute(world, *config.topology.thing(ranks), machine, [&](cube::Node& node) {
        return players.emplace_back(theatre, rank_on[node.id()]).play(node);
      });
  if (afterwards) std::ranges::for_each(players, afterwards);
  return execution;
}

}  // namespace

Config read_config(std::shared_ptr<const StreamReader> recording, const Settings& point) {
  const auto ranks =
      static_cast<NodeId>(parse_whole(recording->attributes().text("ranks"), 1, limits::nodes));
  const auto placement = [&](std::string_view text) {
    return parse_placement(text, ranks, point.seed());
  };
  Config config{
      .recording = std::move(recording),
      .ranks = ranks,
      .topology = point.get(topology_parameter, topologies().parser()),
      .seed = point.seed(),
      .node_of = point.get(parameter::placement, placement),
      .eager_bytes = std::llround(std::min(point.get(parameter::eager, parse_bytes), 1e18)),
      .network = cube::read_network(point),
      .speed = point.get(parameter::speed, distribution_of(parse_nanoseconds_per_s))};
  point.get(parameter::clock,
            [](std::string_view clock) { choose(clock, std::array{parameter::clock.fallback}); });
  if (!point.has(cube::parameter::machine)) return config;
  const std::string machine = point.text(cube::parameter::machine);
  const cube::Calibration calibration = cube::read_calibration(machine);
  if (calibration.mpi.empty())
    throw bad_input("{} has no [[mpi]] times.\nMake it with `gridcube calibrate`.", machine);
  config.network.use_measured(calibration.mpi, point);
  return config;
}

Duration time_of(World& world, const Config& config) {
  return world.broadcast(play(world, config, {}).time);
}

Result run(World& world, const Config& config) {
  Result result;
  result.execution = play(world, config, [&](const RankPlayer& player) {
    result.tallies.push_back(player.tally());
    for (const auto& flow : player.flows()) result.flows.push_back(flow.second);
  });
  result.tallies = world.gather(std::move(result.tallies));
  result.flows = world.gather(std::move(result.flows));
  // A block that a damaged index has lost reads as zeros, which are events too.
  std::int64_t events = 0;
  for (const Tally& tally : result.tallies) events += tally.events;
  const Record& about = config.recording->attributes();
  if (world.is_root() && about.has("events") && about["events"] != Value{events})
    throw bad_input("the recording has other events than it says.\nRecord it again.");
  std::ranges::sort(result.tallies, {}, &Tally::rank);
  std::ranges::sort(result.flows, {}, [](const Flow& flow) {
    return std::pair{flow.from, flow.to};
  });
  return result;
}

}  // namespace gridcube::replay
