#include <algorithm>

#include "gridcube/platform/built_in_topologies.hpp"

namespace gridcube {

FatTree::FatTree(NodeId nodes) : Topology(nodes) {
  const std::vector<NodeId> sides = lattice_sides(nodes, 3);
  leaf_nodes_ = sides[0];
  pod_leaves_ = sides[1];
  pods_ = sides[2];
}

NodeId FatTree::next_hop(NodeId here, NodeId destination) const {
  const NodeId first_leaf = nodes();
  const NodeId first_spine = first_leaf + leaves();
  const NodeId first_core = first_spine + spines();
  const NodeId slot = destination % leaf_nodes_;
  const NodeId leaf = destination / leaf_nodes_;
  const NodeId pod = leaf / pod_leaves_;
  const auto spine_in = [&](NodeId its_pod) { return first_spine + its_pod * leaf_nodes_ + slot; };

  if (here < first_leaf) return first_leaf + here / leaf_nodes_;
  if (here == first_leaf + leaf) return destination;
  if (here < first_spine) return spine_in((here - first_leaf) / pod_leaves_);
  if (here >= first_core) return spine_in(pod);
  if ((here - first_spine) / leaf_nodes_ == pod) return first_leaf + leaf;
  return first_core + leaf % pod_leaves_ * leaf_nodes_ + (here - first_spine) % leaf_nodes_;
}

Metrics FatTree::metrics() const {
  const std::int64_t count = nodes();
  const std::int64_t tiers = std::ranges::count_if(std::array{leaves(), spines(), cores()},
                                                   [](NodeId tier) { return tier > 0; });
  // Each tier that a route must climb costs a link up and a link down.
  const std::int64_t climbs =
      (count - 1) + (count - leaf_nodes_) + (count - leaf_nodes_ * pod_leaves_);
  return {.degree = std::min<std::int64_t>(tiers, 2) * leaf_nodes_,
          .diameter = 2 * tiers,
          .links = count * tiers,
          .mean_distance = mean_over_pairs(static_cast<double>(2 * climbs * count)),
          .bisection_width = count / 2,
          .wire_length = (leaf_nodes_ - 1) / 2.0,
          .layout = fmt::format("{} x {} x {}, each switch amid the nodes below it", leaf_nodes_,
                                pod_leaves_, pods_),
          .symmetric = true};
}

}  // namespace gridcube
