#include "calibration/emulation.hpp"

#include "cube/programs/built_in.hpp"
#include "gridcube/cube/machine.hpp"

namespace gridcube::calibration {
namespace {

// OSU's.
constexpr int window = 64;

bool is_stream(Call call) { return call == Call::stream || call == Call::two_way_stream; }

// These calls are timed back to back, so that one overlaps the next.
std::int64_t rounds_of(Call call) {
  return call == Call::pingpong || call == Call::sendrecv ? 16 : 1;
}

cube::Program stream(cube::Node& node, Point point) {
  constexpr std::span<const std::byte> nothing;
  const NodeId pairs = node.count() / 2;
  const bool is_first = node.id() < pairs;
  const bool is_two_way = point.call == Call::two_way_stream;
  const NodeId peer = is_first ? node.id() + pairs : node.id() - pairs;
  for (int sent = 0; (is_first || is_two_way) && sent < window; ++sent)
    node.send_as(peer, nothing, point.bytes);
  const int awaited = is_first && !is_two_way ? 1 : window;
  for (int received = 0; received < awaited; ++received) co_await node.recv(peer);
  if (!is_first && !is_two_way) node.send_as(peer, nothing, 0);
}

Emulated emulate_stream(World& world, Platform platform, const Point& point) {
  // The real receives are all posted beforehand, so no message waits for its own.
  platform.mpi.eager_bytes.reset();
  const auto topology = platform.topology.make(point.nodes());
  const cube::Execution execution = cube::execute(
      world, {platform, *topology, Clock::virtual_time, point.ranks, point.ranks_per_node},
      [&](cube::Node& node) { return stream(node, point); });
  return {to_seconds(execution.time) / window, execution.messages};
}

}  // namespace

Emulated emulate(World& world, const Platform& platform, const Point& point) {
  if (is_stream(point.call)) return emulate_stream(world, platform, point);
  const cube::Problem problem{
      .nodes = point.ranks, .rounds = rounds_of(point.call), .bytes = point.bytes};
  const auto trial = cube::mpi_benchmark(static_cast<MpiBenchmark>(point.call)).make_trial(problem);
  const auto topology = platform.topology.make(point.nodes());
  const cube::Execution execution = cube::execute(
      world, {platform, *topology, Clock::virtual_time, point.ranks, point.ranks_per_node},
      [&](cube::Node& node) { return trial->run(node); });
  const std::int64_t parts = problem.rounds * (point.call == Call::pingpong ? 2 : 1);
  return {to_seconds(execution.time) / static_cast<double>(parts), execution.messages};
}

double log_error(World& world, const Platform& platform, const Measurement& measured) {
  constexpr double least_s = 1e-12;
  return std::log(std::max(emulate(world, platform, measured.point).seconds, least_s) /
                  measured.seconds);
}

Link pingpong_cost(const Platform& platform, std::int32_t ranks_per_node) {
  World lone(false);
  const auto seconds = [&](std::int64_t bytes) {
    return emulate(lone, platform, {Call::pingpong, 2, ranks_per_node, bytes}).seconds;
  };
  constexpr std::int64_t large = 4 << 20;
  return {from_seconds(seconds(0)), large / seconds(large)};
}

std::optional<network::CollectiveCall> collective_at(const Point& point) {
  if (is_stream(point.call)) return std::nullopt;
  auto call = cube::collective_of(static_cast<MpiBenchmark>(point.call), point.bytes);
  if (call) call->ranks = point.ranks;
  return call;
}

}  // namespace gridcube::calibration
