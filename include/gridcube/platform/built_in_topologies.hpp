#pragma once

#include "gridcube/platform/topology.hpp"

namespace gridcube {

// Any node count: the cube of the next power of two, less its highest nodes.
class Hypercube final : public Topology {
 public:
  using Topology::Topology;

  // E-cube routing. Lowest bit first keeps the channel order acyclic, so routes cannot deadlock.
  NodeId next_hop(NodeId here, NodeId destination) const override;
  Metrics metrics() const override;
};

// Factors of `nodes` that are as near equal as can be, largest first.
std::vector<NodeId> lattice_sides(NodeId nodes, int dimensions);

// A mesh, or with `wraps` a torus; a ring is a torus of one dimension. The first side counts
// fastest.
class Lattice final : public Topology {
 public:
  Lattice(NodeId nodes, int dimensions, bool wraps)
      : Topology(nodes), sides_(lattice_sides(nodes, dimensions)), wraps_(wraps) {}

  // One dimension after another, each the shorter way round.
  NodeId next_hop(NodeId here, NodeId destination) const override;
  Metrics metrics() const override;

 private:
  std::vector<NodeId> sides_;
  bool wraps_;
};

class CompleteGraph final : public Topology {
 public:
  using Topology::Topology;

  NodeId next_hop(NodeId /*here*/, NodeId destination) const override { return destination; }
  Metrics metrics() const override;
};

// Up to three tiers of switches with full bisection. The sides of the node count are the nodes on
// a leaf switch, the leaves in a pod, and the pods.
class FatTree final : public Topology {
 public:
  explicit FatTree(NodeId nodes);

  NodeId switches() const override { return leaves() + spines() + cores(); }
  // The way up is chosen by the destination, so that different destinations spread out.
  NodeId next_hop(NodeId here, NodeId destination) const override;
  Metrics metrics() const override;

 private:
  NodeId leaves() const { return nodes() > 1 ? pod_leaves_ * pods_ : 0; }
  NodeId spines() const { return pod_leaves_ > 1 ? leaf_nodes_ * pods_ : 0; }
  NodeId cores() const { return pods_ > 1 ? leaf_nodes_ * pod_leaves_ : 0; }

  NodeId leaf_nodes_ = 1;
  NodeId pod_leaves_ = 1;
  NodeId pods_ = 1;
};

}  // namespace gridcube
