#include "gridcube/platform/switched_topology.hpp"

#include <algorithm>
#include <numeric>

namespace gridcube {
namespace {

NodeId nodes_on(const LeafSizes& leaf_sizes) {
  NodeId nodes = 0;
  for (const auto& cluster : leaf_sizes) nodes += std::reduce(cluster.begin(), cluster.end());
  return nodes;
}

}  // namespace

LeafSizes fill_leaves(NodeId nodes, NodeId nodes_per_leaf, NodeId leaves_per_cluster) {
  LeafSizes sizes;
  for (NodeId first = 0; first < nodes; first += nodes_per_leaf) {
    if (sizes.empty() || std::ssize(sizes.back()) == leaves_per_cluster) sizes.emplace_back();
    sizes.back().push_back(std::min(nodes_per_leaf, nodes - first));
  }
  return sizes;
}

Uplinks Uplinks::tapered(std::int32_t downlinks, double taper) {
  const double total_width = downlinks / taper;
  auto count = std::max(static_cast<std::int32_t>(total_width), 1);
  while (downlinks % count != 0) --count;
  return {count, total_width / count};
}

SwitchedTopology::SwitchedTopology(LeafSizes leaf_sizes, NodeId switches)
    : Topology(nodes_on(leaf_sizes)), leaf_sizes_(std::move(leaf_sizes)), switches_(switches) {
  leaf_of_.reserve(nodes());
  NodeId leaf = 0;
  for (const auto& cluster : leaf_sizes_) {
    for (const std::int32_t size : cluster) leaf_of_.insert(leaf_of_.end(), size, leaf++);
  }
}

NodeId SwitchedTopology::next_hop(NodeId here, NodeId destination) const {
  // Taking the destination as the source too leaves out any detour that depends on the source.
  return hop(here, {destination, destination}).to;
}

Hop SwitchedTopology::hop(NodeId here, const Journey& journey) const {
  if (here < nodes()) return hop_to_switch(leaf_of(here));
  const NodeId from_switch = here - nodes();
  if (from_switch == leaf_of(journey.destination))
    return {journey.destination, journey.destination};
  return switch_hop(from_switch, journey);
}

std::string SwitchedTopology::vertex_name(NodeId vertex) const {
  return vertex < nodes() ? std::to_string(vertex) : switch_name(vertex - nodes());
}

// Routes to one destination form a tree, so each is followed only until it joins an earlier one.
std::vector<std::int32_t> SwitchedTopology::links_from_leaves(NodeId destination) const {
  std::vector<std::int32_t> links(switches(), 0);
  links[leaf_of(destination)] = 1;
  std::vector<NodeId> path;
  for (NodeId leaf = 0; leaf < leaves(); ++leaf) {
    NodeId here = leaf;
    for (; links[here] == 0; here = next_hop(nodes() + here, destination) - nodes()) {
      if (std::ssize(path) == switches())
        throw run_failed("the topology's route to {} never arrives.", destination);
      path.push_back(here);
    }
    for (std::int32_t length = links[here]; !path.empty(); path.pop_back())
      links[path.back()] = ++length;
  }
  return links;
}

void SwitchedTopology::measure_distances(Metrics& metrics, bool by_leaf) const {
  constexpr std::int64_t most_switches = 8192;
  const std::int64_t destinations = by_leaf ? leaves() : nodes();
  if (switches() > most_switches || destinations * switches() > most_switches * most_switches) {
    throw bad_input(
        "following the routes among {} nodes on {} switches would take too long.\nUse fewer "
        "nodes; a run has no such limit.",
        nodes(), switches());
  }
  std::vector<std::int64_t> sizes(leaves());
  for (const NodeId leaf : leaf_of_) ++sizes[leaf];
  std::int64_t total = 0;
  for (NodeId destination = 0; destination < nodes();) {
    const std::int64_t alike = by_leaf ? sizes[leaf_of(destination)] : 1;
    const std::vector<std::int32_t> links = links_from_leaves(destination);
    for (NodeId leaf = 0; leaf < std::ssize(sizes); ++leaf) {
      const std::int64_t sources = sizes[leaf] - (leaf == leaf_of(destination) ? 1 : 0);
      const std::int64_t distance = 1 + links[leaf];
      total += alike * sources * distance;
      if (sources > 0) metrics.diameter = std::max(metrics.diameter, distance);
    }
    destination += static_cast<NodeId>(alike);
  }
  metrics.mean_distance = mean_over_pairs(static_cast<double>(total));
}

}  // namespace gridcube
