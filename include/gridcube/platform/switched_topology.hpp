#pragma once

#include "gridcube/platform/topology.hpp"

namespace gridcube {

// For each cluster, the number of nodes on each of its leaf switches.
using LeafSizes = std::vector<std::vector<std::int32_t>>;

// Full leaves and clusters, but for the last of each.
LeafSizes fill_leaves(NodeId nodes, NodeId nodes_per_leaf, NodeId leaves_per_cluster);

// The equal links that lead up from a switch.
struct Uplinks {
  std::int32_t count = 1;
  // Of each, as a multiple of the bandwidth of a link below the switch.
  double width = 1;

  // Together 1/`taper` as wide as `downlinks`. Their count divides that of the downlinks, so that
  // they share those evenly, and is low enough that they slow no message that travels alone.
  static Uplinks tapered(std::int32_t downlinks, double taper);
};

// Each node has one link, to a leaf switch. Here switches count from 0, and the leaves come first.
class SwitchedTopology : public Topology {
 public:
  NodeId switches() const final { return switches_; }
  NodeId next_hop(NodeId here, NodeId destination) const final;
  Hop hop(NodeId here, const Journey& journey) const final;
  std::string vertex_name(NodeId vertex) const override;
  LeafSizes groups() const final { return leaf_sizes_; }

 protected:
  SwitchedTopology(LeafSizes leaf_sizes, NodeId switches);

  // From a switch that is not the destination's leaf. The hop leads to a vertex.
  virtual Hop switch_hop(NodeId from_switch, const Journey& journey) const = 0;
  virtual std::string switch_name(NodeId number) const { return fmt::format("switch {}", number); }

  NodeId leaves() const { return leaf_of_.back() + 1; }
  NodeId leaf_of(NodeId node) const { return leaf_of_[node]; }
  // Over the only link to a switch.
  Hop hop_to_switch(NodeId number) const { return {nodes() + number, nodes() + number}; }

  // For a port that is named after the vertex that it leads to.
  Link widened_between_switches(NodeId here, std::int32_t port, Link usual, double width) const {
    if (here >= nodes() && port >= nodes()) usual.bytes_per_s *= width;
    return usual;
  }

  // Sets the diameter and the mean distance by following routes, which must not depend on their
  // source. With `by_leaf`, the nodes of a leaf are known to be equally far from any other.
  void measure_distances(Metrics& metrics, bool by_leaf = true) const;

 private:
  std::vector<std::int32_t> links_from_leaves(NodeId destination) const;

  LeafSizes leaf_sizes_;
  std::vector<NodeId> leaf_of_;
  NodeId switches_;
};

}  // namespace gridcube
