#include "gridcube/platform/partition.hpp"

#include <algorithm>

#include "platform/route.hpp"

namespace gridcube {
namespace {

Link slower_of(const Link& one, const Link& other) {
  return {std::max(one.latency, other.latency), std::min(one.bytes_per_s, other.bytes_per_s)};
}

}  // namespace

Partition::Partition(Platform platform, NodeId nodes, std::optional<std::int32_t> pes_per_node)
    : platform_(std::move(platform)), topology_(platform_.topology.make(nodes)) {
  for (NodeId node = 0; node < nodes; ++node) {
    const std::int32_t cores =
        platform_.hosts.empty() ? platform_.node.cores : platform_.hosts[node].cores;
    const std::int32_t used = pes_per_node.value_or(cores);
    if (std::int64_t{pes()} + used > limits::nodes) {
      throw bad_input("the machine has more than {} PEs.\nUse fewer --nodes or --ranks-per-node.",
                      limits::nodes);
    }
    node_of_.insert(node_of_.end(), used, node);
    first_pe_.push_back(pes() + used);
  }
}

Shape Partition::shape() const {
  Shape shape;
  NodeId first = 0;
  for (const auto& cluster : topology_->groups()) {
    std::vector<std::int32_t> networks;
    for (const std::int32_t size : cluster) {
      const NodeId end = std::min(first + size, nodes());
      if (end > first) networks.push_back(first_pe(end) - first_pe(first));
      first = end;
    }
    if (!networks.empty()) shape.push_back(std::move(networks));
  }
  return shape;
}

Link Partition::path(PeId from, PeId to) const {
  return follow_route(platform_, *topology_, {node_of(from), node_of(to)}).cost;
}

Grid Partition::grid(const PerLevel<std::optional<Link>>& given) const {
  Grid grid(shape());
  for (PeId pe = 0; pe < pes(); ++pe) grid.speeds[pe] = platform_.speed_of(node_of(pe));
  for (PeId pe = 1; pe < pes(); ++pe) {
    // The level at which this PE begins a child, and no longer the group itself.
    const Level level = grid.common_level(pe - 1, pe);
    if (given[level]) continue;
    const PeId first = grid.members(level, grid.group_of(level, pe)).first;
    grid.links[level] = slower_of(grid.links[level], slower_of(path(first, pe), path(pe, first)));
  }
  for (const Level level : group_levels) {
    if (level != Level::network && !grid.joins_any(level))
      grid.links[level] = grid.links[below(level)];
    grid.links[level] = given[level].value_or(grid.links[level]);
  }
  return grid;
}

}  // namespace gridcube
