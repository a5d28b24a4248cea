#include "platform/dragonfly.hpp"

#include <algorithm>

namespace gridcube {
namespace {

// Minimal routes never leave the groups that hold nodes.
NodeId switches_in_reach(NodeId nodes, const Dragonfly::Shape& shape) {
  const NodeId groups_with_nodes =
      (nodes - 1) / shape.nodes_per_switch / shape.switches_per_group + 1;
  const bool is_minimal = shape.routing == Dragonfly::Routing::minimal;
  return (is_minimal ? groups_with_nodes : shape.groups) * shape.switches_per_group;
}

// Multiplying by the golden ratio spreads neighbouring pairs, and the shift mixes both halves.
std::uint32_t scatter_pair(const Journey& journey) {
  constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
  const std::uint64_t bits = (static_cast<std::uint64_t>(journey.source) << 32 |
                              static_cast<std::uint64_t>(journey.destination)) *
                             golden;
  return static_cast<std::uint32_t>((bits ^ bits >> 32) * golden >> 32);
}

}  // namespace

Dragonfly::Dragonfly(NodeId nodes, const Shape& shape)
    : SwitchedTopology(fill_leaves(nodes, shape.nodes_per_switch, shape.switches_per_group),
                       switches_in_reach(nodes, shape)),
      shape_(shape),
      lanes_(shape.switches_per_group * shape.global_links / std::max(shape.groups - 1, 1)) {}

NodeId Dragonfly::global_link(NodeId from_group, NodeId to_group, NodeId lane) const {
  const NodeId groups_between = to_group - from_group - 1;
  return (groups_between < 0 ? groups_between + shape_.groups : groups_between) * lanes_ + lane;
}

NodeId Dragonfly::owner_of(NodeId group, NodeId global_link) const {
  return group * shape_.switches_per_group + global_link % shape_.switches_per_group;
}

NodeId Dragonfly::next_group(NodeId group, const Journey& journey) const {
  const NodeId last = group_of(journey.destination);
  if (shape_.routing == Routing::minimal || group == last || group != group_of(journey.source))
    return last;
  auto third = static_cast<NodeId>(scatter_pair(journey) % (shape_.groups - 2));
  if (third >= std::min(group, last)) ++third;
  if (third >= std::max(group, last)) ++third;
  return third;
}

// The ports of global links follow those that are named after vertices.
Hop Dragonfly::switch_hop(NodeId from_switch, const Journey& journey) const {
  const NodeId group = from_switch / shape_.switches_per_group;
  const NodeId next = next_group(group, journey);
  if (next == group) return hop_to_switch(leaf_of(journey.destination));
  const NodeId lane = journey.destination % lanes_;
  const NodeId way_out = global_link(group, next, lane);
  if (const NodeId owner = owner_of(group, way_out); owner != from_switch)
    return hop_to_switch(owner);
  return {nodes() + owner_of(next, global_link(next, group, lane)), vertices() + way_out};
}

NodeId Dragonfly::far_end(NodeId here, std::int32_t port) const {
  if (port < vertices()) return port;
  const NodeId way_out = port - vertices();
  const NodeId group = (here - nodes()) / shape_.switches_per_group;
  const NodeId next = (group + 1 + way_out / lanes_) % shape_.groups;
  return nodes() + owner_of(next, global_link(next, group, way_out % lanes_));
}

Link Dragonfly::link(NodeId here, std::int32_t port, const Link& usual) const {
  const Link local = widened_between_switches(here, port, usual, shape_.link_width);
  if (port < vertices()) return local;
  return {shape_.global_latency.value_or(local.latency),
          shape_.global_bytes_per_s.value_or(local.bytes_per_s), local.is_shared};
}

Duration Dragonfly::least_latency(const Link& usual) const {
  return std::min(usual.latency, shape_.global_latency.value_or(usual.latency));
}

std::string Dragonfly::switch_name(NodeId number) const {
  return fmt::format("group {} switch {}", number / shape_.switches_per_group,
                     number % shape_.switches_per_group);
}

Metrics Dragonfly::metrics() const {
  Metrics metrics{.bisection_is_exact = false};
  measure_distances(metrics, lanes_ == 1);
  const std::int64_t size = shape_.switches_per_group;
  const auto groups = static_cast<NodeId>(switches() / size);
  const std::int64_t lanes = lanes_;
  metrics.links = nodes() + groups * size * (size - 1) / 2 + lanes * groups * (groups - 1) / 2;

  // Each whole round of the links to another group gives every switch one.
  std::vector<std::int64_t> degrees(switches(), size - 1 + lanes / size * (groups - 1));
  for (NodeId node = 0; node < nodes(); ++node) ++degrees[leaf_of(node)];
  for (NodeId pair = 0; pair < groups * groups; ++pair) {
    const NodeId from = pair / groups;
    const NodeId to = pair % groups;
    for (NodeId lane = 0; from != to && lane < lanes % size; ++lane)
      ++degrees[owner_of(from, global_link(from, to, lane))];
  }
  metrics.degree = std::ranges::max(degrees);

  // A cut between whole groups, and the links of the nodes that must then change sides.
  const std::int64_t half = nodes() / 2;
  const std::int64_t group_nodes = size * shape_.nodes_per_switch;
  const std::int64_t cut_off = half / group_nodes;
  metrics.bisection_width =
      std::min(half, cut_off * (groups - cut_off) * lanes + half % group_nodes);
  return metrics;
}

}  // namespace gridcube
