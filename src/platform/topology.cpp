#include "gridcube/platform/topology.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "gridcube/core/quantity.hpp"

namespace gridcube {

std::vector<NodeId> Topology::route(NodeId source, NodeId destination) const {
  std::vector<NodeId> path{source};
  while (path.back() != destination) {
    const NodeId next =
        hop(path.back(), {source, destination, static_cast<std::int32_t>(path.size() - 1)}).to;
    if (next < 0 || next >= vertices() || std::ssize(path) > 2 * vertices()) {
      throw run_failed("the topology's route from {} to {} never arrives.", source, destination);
    }
    path.push_back(next);
  }
  return path;
}

Metrics Topology::metrics() const {
  constexpr NodeId most_nodes = 4096;
  if (nodes() > most_nodes) {
    throw bad_input(
        "following every route among {} nodes would take too long.\nUse at most {}, or give the "
        "topology its own `metrics`.",
        nodes(), most_nodes);
  }
  Metrics metrics{.bisection_is_exact = false, .layout = "in a line, by number"};
  std::vector<std::set<NodeId>> neighbours(vertices());
  std::int64_t total_distance = 0;
  for (NodeId destination = 0; destination < nodes(); ++destination) {
    // Routes to one destination form a tree, so a node on an earlier route needs none of its own.
    std::vector<std::int64_t> distance(vertices(), -1);
    distance[destination] = 0;
    for (NodeId source = 0; source < nodes(); ++source) {
      if (distance[source] < 0) {
        const std::vector<NodeId> path = route(source, destination);
        for (std::size_t hop = 0; distance[path[hop]] < 0; ++hop) {
          distance[path[hop]] = static_cast<std::int64_t>(path.size() - 1 - hop);
          neighbours[path[hop]].insert(path[hop + 1]);
          neighbours[path[hop + 1]].insert(path[hop]);
        }
      }
      total_distance += distance[source];
      metrics.diameter = std::max(metrics.diameter, distance[source]);
    }
  }
  for (NodeId vertex = 0; vertex < vertices(); ++vertex) {
    metrics.degree = std::max(metrics.degree, std::ssize(neighbours[vertex]));
    if (vertex < nodes() && neighbours[vertex].size() != neighbours[0].size())
      metrics.symmetric = false;
    for (const NodeId other : neighbours[vertex]) {
      if (other < vertex) continue;
      ++metrics.links;
      if (vertex < nodes() / 2 && other >= nodes() / 2) ++metrics.bisection_width;
      metrics.wire_length = std::max<double>(metrics.wire_length, other - vertex);
    }
  }
  metrics.mean_distance = mean_over_pairs(static_cast<double>(total_distance));
  return metrics;
}

NodeId parse_node(std::string_view text, NodeId nodes) {
  if (!text.starts_with("0b")) return static_cast<NodeId>(parse_whole(text, 0, nodes - 1));
  NodeId node = 0;
  const auto [end, error] = std::from_chars(text.begin() + 2, text.end(), node, 2);
  if (error != std::errc{} || end != text.end() || node < 0 || node >= nodes) {
    throw bad_input("{} is not a node from 0b0 to {:#b}.", quote(text), nodes - 1);
  }
  return node;
}

}  // namespace gridcube
