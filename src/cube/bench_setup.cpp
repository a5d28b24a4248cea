#include "cube/bench_setup.hpp"

#include <algorithm>

#include "gridcube/core/quantity.hpp"

namespace gridcube::cube {
namespace {

std::vector<NodeId> read_node_counts(const World& world, const Settings& point, Clock clock) {
  if (point.has(parameter::nodes)) {
    return point.list(parameter::nodes, [](std::string_view text) {
      return static_cast<NodeId>(parse_whole(text, 1, limits::nodes));
    });
  }
  const NodeId most = clock == Clock::wall ? world.size() : 64;
  std::vector<NodeId> counts;
  for (NodeId count = 1; count < most; count *= 2) counts.push_back(count);
  counts.push_back(most);
  return counts;
}

bool models_links(const Settings& point, Clock clock) {
  using namespace parameter;
  return clock == Clock::virtual_time || point.has(latency) || point.has(bandwidth) ||
         point.has(delay) || point.has(switching);
}

}  // namespace

BenchSetup::BenchSetup(const World& world, const Settings& point)
    : program(point.get(parameter::program,
                        [](std::string_view name) { return programs().find(name); })),
      topology(point.get(topology_parameter,
                         [](std::string_view name) { return topologies().find(name); })),
      clock(point.get(clock_parameter, one_of<Clock>(clock_names))),
      delay(point.get(parameter::delay, parse_non_negative)) {
  node_counts = read_node_counts(world, point, clock);
  const auto asked_repeats =
      static_cast<int>(point.get(parameter::repeat, whole_in(1, limits::runs)));
  if (clock == Clock::wall) {
    check_ranks(world, std::ranges::max(node_counts));
    point.refuse(parameter::speed,
                 "real nodes run at their real speed; this needs `--clock virtual`.");
    repeats = asked_repeats;
  }
  if (!has_baseline())
    point.refuse(parameter::size, fmt::format("`{}` has no size.", program.name));

  if (models_links(point, clock)) {
    link = {point.get(parameter::latency, parse_duration),
            point.get(parameter::bandwidth, parse_bandwidth)};
  }
  machine_ = {
      clock,
      {from_seconds(to_seconds(link.latency) * delay), link.bytes_per_s / delay},
      point.get(parameter::switching, one_of<Switching>(switching_names)),
      point.get(parameter::speed,
                [](std::string_view text) { return parse_distribution(text, parse_speed); }),
      point.seed()};
  problem_ = {.size = point.find(parameter::size, whole_in(1, std::int64_t{1} << 40))
                          .value_or(program.thing.default_size),
              .seed = point.seed()};
}

Problem BenchSetup::problem_for(NodeId nodes) const {
  Problem problem = problem_;
  problem.nodes = nodes;
  return problem;
}

Machine BenchSetup::machine_for(const Problem& /*problem*/) const { return machine_; }

}  // namespace gridcube::cube
