#include "replay/config.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "gridcube/core/quantity.hpp"
#include "gridcube/platform/platform_reader.hpp"
#include "gridcube/replay/replay.hpp"

namespace gridcube::replay {
namespace {

std::vector<Rank> parse_nodes_of_ranks(std::string_view list, const network::Job& job) {
  std::vector<NodeId> nodes;
  for (const std::string_view text : split(list, ','))
    nodes.push_back(parse_node(text, job.nodes()));
  std::vector<Rank> places = places_on(nodes, job.ranks_per_node);
  const std::set<Rank> taken(places.begin(), places.end());
  if (std::ssize(places) != job.ranks || taken.size() != places.size() ||
      *taken.rbegin() >= job.ranks)
    throw bad_input(
        "the list must give each of the {} ranks a node, and fill the first {} nodes with {} each.",
        job.ranks, job.nodes(), job.ranks_per_node);
  return places;
}

std::vector<Rank> parse_placement(std::string_view text, const network::Job& job) {
  if (text.starts_with('[')) return parse_nodes_of_ranks(text.substr(1, text.size() - 2), job);
  std::vector<Rank> places(job.ranks);
  std::iota(places.begin(), places.end(), 0);
  if (choose(text, std::to_array<std::string_view>({"in-order", "random", "optimized"})) == 1)
    Random(job.platform.seed, Stream::homes).shuffle(places);
  return places;
}

// Work is recorded in nanoseconds.
double parse_nanoseconds_per_s(std::string_view factor) { return 1e9 * parse_positive(factor); }

// Plain MPI's times by size stand in for whichever of latency and bandwidth is not given.
void use_measured_times(Platform& platform, const Settings& point) {
  const std::vector<TimedSize>& times = platform.mpi_times;
  const double latency_s = times.front().seconds;
  if (!point.has(machine_parameter::latency)) platform.link.latency = from_seconds(latency_s);
  if (point.has(machine_parameter::bandwidth)) return;
  platform.link.bytes_per_s = times.back().bytes / times.back().seconds;
  for (const TimedSize& time : times)
    platform.curve.push_back({time.bytes, std::max(time.seconds - latency_s, 0.0)});
}

network::Execution play(World& world, const Config& config, network::Job job,
                        const std::function<void(const Replayer&)>& afterwards) {
  std::vector<Rank> recorded_at(config.places.size());
  for (Rank rank = 0; rank < std::ssize(recorded_at); ++rank)
    recorded_at[config.places[rank]] = rank;
  job.program_ranks = recorded_at;
  network::Network network(world, job);
  Shared shared{*config.recording, config.places};
  std::deque<Replayer> replayers;
  for (const Rank rank :
       std::span(recorded_at).subspan(network.first_own_rank(), network.own_ranks()))
    replayers.emplace_back(network, shared, rank);
  network::Execution execution = network.run();
  if (afterwards) std::ranges::for_each(replayers, afterwards);
  return execution;
}

}  // namespace

Config read_config(RecordingPointer recording, const Settings& point) {
  point.get(parameter::clock,
            [](std::string_view clock) { choose(clock, std::array{parameter::clock.fallback}); });
  const Record& about = recording->about();
  const Rank ranks = recording->ranks();
  Config config{std::move(recording), read_platform(point)};
  Platform& platform = config.platform;
  config.ranks_per_node = network::read_ranks_per_node(point, platform);
  // A recording has seconds of its own processor, which operations a second say nothing of.
  for (Host& host : platform.hosts) host.speed = 0;
  platform.speed = point.get(parameter::speed, distribution_of(parse_nanoseconds_per_s));
  if (!platform.mpi_times.empty()) use_measured_times(platform, point);
  network::settle_library(platform, network::library_of_version(about.text("mpi_library"))
                                        .value_or(std::string(network::usual_library)));
  platform.mpi.eager_bytes = platform.mpi.eager_bytes.value_or(network::usual_eager_bytes);

  config.places.resize(ranks);
  config.topology = point.get(topology_parameter, [&](std::string_view /*name*/) {
    return platform.topology.make((ranks - 1) / config.ranks_per_node + 1);
  });
  config.places = point.get(parameter::placement, [&](std::string_view text) {
    return parse_placement(text, config.job());
  });
  config.optimizes_places = lower_case(trim(point.text(parameter::placement))) == "optimized";
  return config;
}

std::vector<Rank> places_on(std::span<const NodeId> nodes, std::int32_t ranks_per_node) {
  std::vector<Rank> places;
  std::vector<Rank> taken(std::ranges::max(nodes) + 1);
  for (const NodeId node : nodes) places.push_back(node * ranks_per_node + taken[node]++);
  return places;
}

Duration time_of(World& world, const Config& config, network::Job job) {
  job.profiling = network::Profiling::off;
  return world.broadcast(play(world, config, job, {}).time);
}

Duration time_of(World& world, const Config& config) {
  return time_of(world, config, config.job());
}

Result run(World& world, const Config& config) {
  Result result;
  result.execution = play(world, config, config.job(), [&](const Replayer& replayer) {
    result.times.push_back(replayer.times());
    for (const auto& flow : replayer.flows()) result.flows.push_back(flow.second);
  });
  result.times = world.gather(std::move(result.times));
  result.flows = world.gather(std::move(result.flows));
  // A block that a damaged index has lost reads as zeros, which are events too.
  std::int64_t events = 0;
  for (const RankTimes& times : result.times) events += times.events;
  const Record& about = config.recording->about();
  if (world.is_root() && about.has("events") && about["events"] != Value{events})
    throw bad_input("the recording has other events than it says.\nRecord it again.");
  std::ranges::sort(result.times, {}, &RankTimes::rank);
  std::ranges::sort(result.flows, {}, [](const Flow& flow) {
    return std::pair{flow.from, flow.to};
  });
  return result;
}

}  // namespace gridcube::replay
