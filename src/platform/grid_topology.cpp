#include "platform/grid_topology.hpp"

namespace gridcube {

GridTopology::GridTopology(const Grid& grid)
    : Topology(grid.pes()),
      grid_(grid),
      first_cluster_exit_(grid.pes() + grid.groups(Level::network)),
      end_(first_cluster_exit_ + grid.groups(Level::cluster)) {
  for (const Level level : group_levels)
    bytes_per_s_[level] = grid.joins_any(level) ? grid.links[level].bytes_per_s : INFINITY;
}

NodeId GridTopology::next_hop(NodeId here, NodeId destination) const {
  if (here >= first_cluster_exit_) return destination;
  const bool is_pe = here < nodes();
  const std::int32_t network = is_pe ? grid_.group_of(Level::network, here) : here - nodes();
  if (network == grid_.group_of(Level::network, destination)) return destination;
  if (is_pe && is_limited(Level::cluster)) return nodes() + network;
  const std::int32_t cluster = grid_.cluster_of_network(network);
  if (cluster == grid_.group_of(Level::cluster, destination)) return destination;
  return is_limited(Level::grid) ? first_cluster_exit_ + cluster : destination;
}

Link GridTopology::link(NodeId here, std::int32_t /*port*/, const Link& /*usual*/) const {
  if (here < nodes()) return {.bytes_per_s = bytes_per_s_[Level::network]};
  return {.bytes_per_s = bytes_per_s_[here < first_cluster_exit_ ? Level::cluster : Level::grid]};
}

PeId GridTopology::first_pe(NodeId vertex) const {
  if (vertex < nodes()) return vertex;
  if (vertex < first_cluster_exit_) return grid_.members(Level::network, vertex - nodes()).first;
  return grid_.members(Level::cluster, vertex - first_cluster_exit_).first;
}

NodeId MemoryTopology::next_hop(NodeId here, NodeId destination) const {
  if (here >= nodes() || std::isinf(partition_.platform().node.memory_bytes_per_s))
    return destination;
  return nodes() + partition_.node_of(here);
}

Link MemoryTopology::link(NodeId here, std::int32_t /*port*/, const Link& /*usual*/) const {
  const Platform::Node& node = partition_.platform().node;
  return here < nodes() ? node.pair : Link{.bytes_per_s = node.memory_bytes_per_s};
}

}  // namespace gridcube
