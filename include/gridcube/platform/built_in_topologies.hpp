#pragma once

#include "gridcube/core/limits.hpp"
#include "gridcube/platform/switched_topology.hpp"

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
  Lattice(std::vector<NodeId> sides, bool wraps);

  // One dimension after another, each the shorter way round.
  NodeId next_hop(NodeId here, NodeId destination) const override;
  Metrics metrics() const override;
  const std::vector<NodeId>& sides() const { return sides_; }
  bool wraps() const { return wraps_; }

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

// Each leaf of a pod has a link to each of the pod's spines, and cores join the spines of all pods.
class FatTree final : public SwitchedTopology {
 public:
  struct Shape {
    NodeId nodes_per_leaf = 1;
    // How many times more bandwidth a leaf has down than up, and a spine.
    double taper = 1;
    double core_taper = 1;
    // The default makes one pod, and so two tiers.
    NodeId leaves_per_pod = limits::nodes;
  };

  // With full bisection. The sides of the node count are the nodes on a leaf, the leaves in a pod,
  // and the pods.
  explicit FatTree(NodeId nodes);
  FatTree(NodeId nodes, const Shape& shape);

  Link link(NodeId here, std::int32_t port, const Link& usual) const override;
  Metrics metrics() const override;

 private:
  struct Tiers {
    Tiers(NodeId nodes, const Shape& shape);

    NodeId leaf_nodes;
    NodeId leaves;
    NodeId pod_leaves;
    NodeId pods;
    Uplinks from_leaf;
    Uplinks from_spine;
    // A tier that no route would reach is left out.
    NodeId spines;
    NodeId cores;
  };

  FatTree(NodeId nodes, const Tiers& tiers);

  // The way up is chosen by the destination, so that consecutive destinations spread out evenly.
  Hop switch_hop(NodeId from_switch, const Journey& journey) const override;
  std::string switch_name(NodeId number) const override;
  std::int64_t links_to_cut_off(std::int64_t first_nodes) const;

  Tiers tiers_;
};

}  // namespace gridcube
