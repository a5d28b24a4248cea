#pragma once

#include <array>
#include <functional>
#include <span>

#include "gridcube/platform/topology.hpp"

namespace gridcube::report {

struct Point {
  double x = 0;
  double y = 0;
};

using Connection = std::pair<NodeId, NodeId>;

// Where a picture puts a network's vertices. In a large one, a vertex stands for its neighbours.
struct NetworkLayout {
  std::function<Point(NodeId)> place;
  std::function<NodeId(NodeId)> stand_in;
  // Between stand-ins, where the topology's shape gives them.
  std::vector<Connection> links;
  // For a link that leaves a torus at one side and comes in at the other: the way out of `from`.
  std::function<std::optional<Point>(NodeId from, NodeId to)> way_out = [](NodeId, NodeId) {
    return std::nullopt;
  };
};

// A cube of over six dimensions shows those in `bits` first.
NetworkLayout layout_of(const Topology& topology, NodeId bits, std::span<const Connection> known);

// From the links alone. Vertices from `nodes` on are switches.
NetworkLayout layout_by_links(NodeId nodes, std::span<const Connection> links);

}  // namespace gridcube::report
