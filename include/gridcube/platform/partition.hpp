#pragma once

#include "gridcube/platform/grid.hpp"
#include "gridcube/platform/platform.hpp"

namespace gridcube {

// The first nodes of a machine, with their cores numbered as PEs.
class Partition {
 public:
  // Without `pes_per_node`, every core is a PE.
  Partition(Platform platform, NodeId nodes, std::optional<std::int32_t> pes_per_node = {});

  const Platform& platform() const { return platform_; }
  const Topology& topology() const { return *topology_; }

  NodeId nodes() const { return static_cast<NodeId>(first_pe_.size()) - 1; }
  PeId pes() const { return first_pe_.back(); }
  NodeId node_of(PeId pe) const { return node_of_[pe]; }
  PeId first_pe(NodeId node) const { return first_pe_[node]; }

  // The machine's own groups and speeds. Each level's link is the longest latency and the narrowest
  // bandwidth between the first PE of one of its groups and that of any child, in either direction.
  // A level whose link is `given` has that, and needs no routes.
  Grid grid(const PerLevel<std::optional<Link>>& given = {}) const;

 private:
  Shape shape() const;
  // The whole latency and the narrowest bandwidth of the way between two different PEs.
  Link path(PeId from, PeId to) const;

  Platform platform_;
  std::shared_ptr<const Topology> topology_;
  std::vector<PeId> first_pe_{0};
  std::vector<NodeId> node_of_;
};

}  // namespace gridcube
