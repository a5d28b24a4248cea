#pragma once

#include "gridcube/platform/partition.hpp"

// Topologies whose nodes are PEs, and whose every vertex owns one link.
namespace gridcube {

// The bandwidths of a grid's tree. A PE sends over its own link, then over its network's way out,
// then over its cluster's, as far as it must. Nothing limits the way in. The switches are the
// networks' exits, and then the clusters'.
//
// Its links have no latency, since a level's latency is that of the whole way.
class GridTopology final : public Topology {
 public:
  explicit GridTopology(const Grid& grid);

  NodeId switches() const override { return end_ - nodes(); }
  NodeId next_hop(NodeId here, NodeId destination) const override;
  Hop hop(NodeId here, const Journey& journey) const override {
    return {next_hop(here, journey.destination), 0};
  }
  Link link(NodeId here, std::int32_t port, const Link& usual) const override;

  // Of the PE or group whose link the vertex owns.
  PeId first_pe(NodeId vertex) const;
  // A way out that has no limit, or whose level joins nothing, is not on any route.
  bool is_limited(Level level) const { return !std::isinf(bytes_per_s_[level]); }

 private:
  const Grid& grid_;
  NodeId first_cluster_exit_;
  NodeId end_;
  PerLevel<double> bytes_per_s_;
};

// Inside the nodes of a partition. A PE copies at the speed of a pair, through the memory that its
// node's PEs share. The switches are the nodes' memories.
class MemoryTopology final : public Topology {
 public:
  explicit MemoryTopology(const Partition& partition)
      : Topology(partition.pes()), partition_(partition) {}

  NodeId switches() const override { return partition_.nodes(); }
  NodeId next_hop(NodeId here, NodeId destination) const override;
  Hop hop(NodeId here, const Journey& journey) const override {
    return {next_hop(here, journey.destination), 0};
  }
  Link link(NodeId here, std::int32_t port, const Link& usual) const override;

  // Of the PE or node whose link the vertex owns.
  PeId first_pe(NodeId vertex) const {
    return vertex < nodes() ? vertex : partition_.first_pe(vertex - nodes());
  }

 private:
  const Partition& partition_;
};

}  // namespace gridcube
