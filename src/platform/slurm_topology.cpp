#include "platform/slurm_topology.hpp"

#include <algorithm>
#include <numeric>

namespace gridcube {
namespace {

constexpr std::int32_t unreached = -1;

// Breadth first. `for_each_neighbour(switch, visit)` names the switches one step from a switch.
template <class ForEachNeighbour>
std::vector<std::int32_t> steps_from(NodeId start, std::size_t switches,
                                     ForEachNeighbour for_each_neighbour) {
  std::vector<std::int32_t> steps(switches, unreached);
  steps[start] = 0;
  std::vector<NodeId> queue{start};
  for (std::size_t head = 0; head < queue.size(); ++head) {
    const NodeId here = queue[head];
    for_each_neighbour(here, [&](NodeId next) {
      if (steps[next] != unreached) return;
      steps[next] = steps[here] + 1;
      queue.push_back(next);
    });
  }
  return steps;
}

std::int32_t hosts_below(NodeId top, const std::vector<SlurmSwitch>& switches) {
  const auto steps = steps_from(top, switches.size(), [&](NodeId here, auto visit) {
    std::ranges::for_each(switches[here].children, visit);
  });
  std::size_t hosts = 0;
  for (std::size_t other = 0; other < switches.size(); ++other)
    hosts += steps[other] == unreached ? 0 : switches[other].hosts.size();
  return static_cast<std::int32_t>(hosts);
}

}  // namespace

// The leaves come first, in the file's order, except that those with the same first parent are
// kept together as a cluster.
struct SlurmTopology::Numbering {
  explicit Numbering(const std::vector<SlurmSwitch>& listed);

  std::vector<SlurmSwitch> switches;
  LeafSizes leaf_sizes;
};

SlurmTopology::Numbering::Numbering(const std::vector<SlurmSwitch>& listed) {
  const auto count = static_cast<NodeId>(listed.size());
  std::map<NodeId, NodeId> first_parent;
  for (NodeId parent = 0; parent < count; ++parent) {
    for (const NodeId child : listed[parent].children) first_parent.emplace(child, parent);
  }
  std::map<NodeId, std::size_t> cluster_under;
  std::vector<std::vector<NodeId>> clusters;
  std::vector<NodeId> upper;
  for (NodeId one = 0; one < count; ++one) {
    if (listed[one].hosts.empty()) {
      upper.push_back(one);
      continue;
    }
    const NodeId parent = first_parent.contains(one) ? first_parent[one] : one;
    if (cluster_under.emplace(parent, clusters.size()).second) clusters.emplace_back();
    clusters[cluster_under[parent]].push_back(one);
  }

  std::vector<NodeId> numbers(count);
  const auto append = [&](NodeId one) {
    numbers[one] = static_cast<NodeId>(switches.size());
    switches.push_back(listed[one]);
  };
  for (const std::vector<NodeId>& cluster : clusters) {
    std::ranges::for_each(cluster, append);
    auto& sizes = leaf_sizes.emplace_back();
    for (const NodeId leaf : cluster)
      sizes.push_back(static_cast<NodeId>(listed[leaf].hosts.size()));
  }
  std::ranges::for_each(upper, append);
  for (SlurmSwitch& one : switches) {
    for (NodeId& child : one.children) child = numbers[child];
  }
}

SlurmTopology::SlurmTopology(const std::vector<SlurmSwitch>& switches, double taper)
    : SlurmTopology(Numbering(switches), taper) {}

SlurmTopology::SlurmTopology(const Numbering& numbering, double taper)
    : SwitchedTopology(numbering.leaf_sizes, static_cast<NodeId>(numbering.switches.size())) {
  for (const SlurmSwitch& one : numbering.switches)
    names_.insert(names_.end(), one.hosts.begin(), one.hosts.end());
  for (NodeId node = 0; node < nodes(); ++node) nodes_by_name_.emplace(names_[node], node);
  for (const SlurmSwitch& one : numbering.switches) names_.push_back(one.name);
  lay_trunks(numbering.switches, taper);
  find_routes();
}

void SlurmTopology::lay_trunks(const std::vector<SlurmSwitch>& switches, double taper) {
  std::vector<std::vector<NodeId>> parents(switches.size());
  for (NodeId parent = 0; parent < std::ssize(switches); ++parent) {
    for (const NodeId child : switches[parent].children) parents[child].push_back(parent);
  }
  // Two switches that list each other get one trunk.
  std::vector<std::map<NodeId, Trunk>> neighbours(switches.size());
  for (NodeId child = 0; child < std::ssize(switches); ++child) {
    if (parents[child].empty()) continue;
    const auto ways_up = static_cast<std::int32_t>(parents[child].size());
    const std::int32_t share = (std::max(hosts_below(child, switches), 1) - 1) / ways_up + 1;
    const Uplinks lanes = Uplinks::tapered(share, taper);
    for (const NodeId parent : parents[child]) {
      neighbours[child].emplace(parent, Trunk{parent, lanes, ways_up});
      neighbours[parent].emplace(child, Trunk{child, lanes, ways_up});
    }
  }
  for (const auto& of_switch : neighbours) {
    auto& trunks = trunks_.emplace_back();
    for (const auto& neighbour : of_switch) trunks.push_back(neighbour.second);
  }
}

std::vector<std::int32_t> SlurmTopology::distances_from(NodeId leaf) const {
  return steps_from(leaf, trunks_.size(), [&](NodeId here, auto visit) {
    for (const Trunk& trunk : trunks_[here]) visit(trunk.to);
  });
}

void SlurmTopology::find_routes() {
  std::map<std::vector<std::int32_t>, std::int32_t> known;
  std::vector<std::int32_t> nearer;
  routes_.reserve(std::size_t{1} * leaves() * switches());
  for (NodeId leaf = 0; leaf < leaves(); ++leaf) {
    const std::vector<std::int32_t> distances = distances_from(leaf);
    for (NodeId here = 0; here < switches(); ++here) {
      const std::vector<Trunk>& trunks = trunks_[here];
      nearer.clear();
      for (std::int32_t trunk = 0; trunk < std::ssize(trunks); ++trunk) {
        if (distances[trunks[trunk].to] < distances[here]) nearer.push_back(trunk);
      }
      // A route goes through a third leaf only where no other is as short.
      const auto is_to_leaf = [&](std::int32_t trunk) { return trunks[trunk].to < leaves(); };
      if (!std::ranges::all_of(nearer, is_to_leaf)) std::erase_if(nearer, is_to_leaf);
      const auto [entry, is_new] =
          known.try_emplace(nearer, static_cast<std::int32_t>(known.size()));
      if (is_new) choices_.push_back(nearer);
      routes_.push_back(entry->second);
    }
  }
}

// The first link of a trunk has the number of its far end as its port, and each further one is
// `switches()` higher.
Hop SlurmTopology::switch_hop(NodeId from_switch, const Journey& journey) const {
  const NodeId destination = journey.destination;
  const auto& choices = choices_[routes_[leaf_of(destination) * switches() + from_switch]];
  if (choices.empty()) throw unjoined(nodes() + from_switch, destination);
  const auto ways = static_cast<NodeId>(choices.size());
  const Trunk& trunk = trunks_[from_switch][choices[destination % ways]];
  // A trunk gets one destination in every `ways_up`, and deals those to its links in turn.
  const NodeId lane = destination / trunk.ways_up % trunk.lanes.count;
  return {nodes() + trunk.to, nodes() + trunk.to + lane * switches()};
}

NodeId SlurmTopology::far_end(NodeId /*here*/, std::int32_t port) const {
  return port < nodes() ? port : nodes() + (port - nodes()) % switches();
}

Link SlurmTopology::link(NodeId here, std::int32_t port, const Link& usual) const {
  if (here < nodes() || port < nodes()) return usual;
  const auto trunk = std::ranges::lower_bound(trunks_[here - nodes()],
                                              far_end(here, port) - nodes(), {}, &Trunk::to);
  return {usual.latency, usual.bytes_per_s * trunk->lanes.width, usual.is_shared};
}

std::optional<NodeId> SlurmTopology::find_node(std::string_view name) const {
  const auto found = nodes_by_name_.find(name);
  return found == nodes_by_name_.end() ? std::nullopt : std::optional{found->second};
}

Error SlurmTopology::unjoined(NodeId source, NodeId destination) const {
  return bad_input(
      "no links join {} and {}, which are in separate fabrics.\nKeep one fabric in the file, or "
      "add a switch above both.",
      quote(names_[source]), quote(names_[destination]));
}

void SlurmTopology::check_joined(NodeId nodes) const {
  const std::vector<std::int32_t> distances = distances_from(0);
  for (NodeId node = 0; node < nodes; ++node) {
    if (distances[leaf_of(node)] == unreached) throw unjoined(0, node);
  }
}

Metrics SlurmTopology::metrics() const {
  check_joined(nodes());
  Metrics metrics{.links = nodes(), .bisection_is_exact = false};
  measure_distances(metrics);
  std::vector<std::int64_t> degrees(switches());
  for (NodeId node = 0; node < nodes(); ++node) ++degrees[leaf_of(node)];
  // The cut passes above the leaves that the first half of the nodes fill, and then at single
  // nodes.
  const NodeId half = nodes() / 2;
  const NodeId whole_leaves = leaf_of(half);
  std::int64_t cut = half - std::reduce(degrees.begin(), degrees.begin() + whole_leaves);
  for (NodeId here = 0; here < switches(); ++here) {
    for (const Trunk& trunk : trunks_[here]) {
      degrees[here] += trunk.lanes.count;
      if (here < trunk.to) metrics.links += trunk.lanes.count;
      if (here < whole_leaves && trunk.to >= whole_leaves) cut += trunk.lanes.count;
    }
  }
  metrics.degree = std::ranges::max(degrees);
  metrics.bisection_width = std::min<std::int64_t>(half, cut);
  return metrics;
}

}  // namespace gridcube
