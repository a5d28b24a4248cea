#include <algorithm>

#include "gridcube/platform/built_in_topologies.hpp"

namespace gridcube {
namespace {

FatTree::Shape even_fat_tree(NodeId nodes) {
  const std::vector<NodeId> sides = lattice_sides(nodes, 3);
  return {.nodes_per_leaf = sides[0], .leaves_per_pod = sides[1]};
}

// Among `nodes` in consecutive sets of `size`, the ordered pairs that are in different sets.
std::int64_t pairs_apart(std::int64_t nodes, std::int64_t size) {
  const std::int64_t rest = nodes % size;
  return nodes * nodes - (nodes - rest) * size - rest * rest;
}

}  // namespace

FatTree::Tiers::Tiers(NodeId nodes, const Shape& shape)
    : leaf_nodes(shape.nodes_per_leaf),
      leaves(nodes > 1 ? (nodes - 1) / leaf_nodes + 1 : 0),
      pod_leaves(std::clamp(leaves, 1, shape.leaves_per_pod)),
      pods((std::max(leaves, 1) - 1) / pod_leaves + 1),
      from_leaf(Uplinks::tapered(leaf_nodes, shape.taper)),
      from_spine(Uplinks::tapered(pod_leaves, shape.core_taper)),
      spines(leaves > 1 ? pods * from_leaf.count : 0),
      cores(pods > 1 ? from_leaf.count * from_spine.count : 0) {}

FatTree::FatTree(NodeId nodes) : FatTree(nodes, even_fat_tree(nodes)) {}

FatTree::FatTree(NodeId nodes, const Shape& shape) : FatTree(nodes, Tiers(nodes, shape)) {}

FatTree::FatTree(NodeId nodes, const Tiers& tiers)
    : SwitchedTopology(fill_leaves(nodes, tiers.leaf_nodes, tiers.pod_leaves),
                       tiers.leaves + tiers.spines + tiers.cores),
      tiers_(tiers) {}

Hop FatTree::switch_hop(NodeId from_switch, const Journey& journey) const {
  const NodeId first_spine = tiers_.leaves;
  const NodeId first_core = first_spine + tiers_.spines;
  const NodeId pod_spines = tiers_.from_leaf.count;
  const NodeId slot = journey.destination % pod_spines;
  const NodeId leaf = leaf_of(journey.destination);
  const auto spine_above = [&](NodeId its_leaf) {
    return first_spine + its_leaf / tiers_.pod_leaves * pod_spines + slot;
  };

  if (from_switch < first_spine) return hop_to_switch(spine_above(from_switch));
  if (from_switch >= first_core) return hop_to_switch(spine_above(leaf));
  if (from_switch == spine_above(leaf)) return hop_to_switch(leaf);
  const NodeId way_up = journey.destination / pod_spines % tiers_.from_spine.count;
  return hop_to_switch(first_core + way_up * pod_spines + slot);
}

Link FatTree::link(NodeId here, std::int32_t port, const Link& usual) const {
  const NodeId upper_end = std::max(here, port) - nodes();
  Link link = usual;
  if (upper_end >= tiers_.leaves) link.bytes_per_s *= tiers_.from_leaf.width;
  if (upper_end >= tiers_.leaves + tiers_.spines) link.bytes_per_s *= tiers_.from_spine.width;
  return link;
}

std::string FatTree::switch_name(NodeId number) const {
  const NodeId spine = number - tiers_.leaves;
  if (spine < 0) return fmt::format("leaf {}", number);
  if (spine < tiers_.spines) return fmt::format("spine {}", spine);
  return fmt::format("core {}", spine - tiers_.spines);
}

// Cuts above whole pods, then above whole leaves, and then at single nodes.
std::int64_t FatTree::links_to_cut_off(std::int64_t first_nodes) const {
  const std::int64_t leaf_nodes = tiers_.leaf_nodes;
  const std::int64_t uplinks = tiers_.from_leaf.count;
  const std::int64_t pod_nodes = leaf_nodes * tiers_.pod_leaves;
  const std::int64_t in_last_pod = first_nodes % pod_nodes;
  const std::int64_t in_last_leaf = first_nodes % leaf_nodes;
  return first_nodes / pod_nodes * tiers_.cores + in_last_pod / leaf_nodes * uplinks +
         std::min(in_last_leaf, uplinks + leaf_nodes - in_last_leaf);
}

Metrics FatTree::metrics() const {
  const std::int64_t count = nodes();
  const std::int64_t leaf_nodes = std::min(tiers_.leaf_nodes, nodes());
  const std::int64_t pod_nodes = leaf_nodes * tiers_.pod_leaves;
  const std::int64_t up_from_leaf = tiers_.spines > 0 ? tiers_.from_leaf.count : 0;
  const std::int64_t up_from_spine = tiers_.cores > 0 ? tiers_.from_spine.count : 0;
  const std::int64_t tiers = std::ranges::count_if(
      std::array{tiers_.leaves, tiers_.spines, tiers_.cores}, [](NodeId tier) { return tier > 0; });
  const bool is_full = count % pod_nodes == 0;
  const bool is_tapered = up_from_leaf % leaf_nodes != 0 || up_from_spine % tiers_.pod_leaves != 0;
  // Each tier that a route must climb costs a link up and a link down.
  const std::int64_t climbs =
      pairs_apart(count, 1) + pairs_apart(count, leaf_nodes) + pairs_apart(count, pod_nodes);
  const auto longest_side = std::max<std::int64_t>({leaf_nodes, tiers_.pod_leaves, tiers_.pods});
  Metrics metrics{.diameter = 2 * tiers,
                  .mean_distance = mean_over_pairs(static_cast<double>(2 * climbs)),
                  .bisection_width = links_to_cut_off(count / 2),
                  .bisection_is_exact = is_full && !is_tapered,
                  .wire_length = static_cast<double>(longest_side - 1) / 2,
                  .layout = fmt::format("{} x {} x {}, each switch amid the nodes below it",
                                        leaf_nodes, tiers_.pod_leaves, tiers_.pods),
                  .symmetric = is_full};
  if (tiers == 0) return metrics;
  metrics.degree = std::max<std::int64_t>(
      {leaf_nodes + up_from_leaf, tiers_.pod_leaves + up_from_spine, tiers_.pods});
  metrics.links = count + tiers_.leaves * up_from_leaf + tiers_.spines * up_from_spine;
  return metrics;
}

}  // namespace gridcube
