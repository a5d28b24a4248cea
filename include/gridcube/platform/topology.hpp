#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gridcube/core/registry.hpp"
#include "gridcube/core/settings.hpp"

namespace gridcube {

using NodeId = std::int32_t;

// Distances count links between two different nodes, and a link is both of its directions.
struct Metrics {
  // The most links at any node or switch.
  std::int64_t degree = 0;
  std::int64_t diameter = 0;
  std::int64_t links = 0;
  double mean_distance = 0;
  // The fewest links whose loss parts the nodes in halves. Unless exact, the best cut known.
  std::int64_t bisection_width = 0;
  bool bisection_is_exact = true;
  // The longest link, along the axes, with nodes a unit apart as `layout` says.
  double wire_length = 0;
  std::string layout;
  // Whether the network looks the same from every node. Empty if that is not known.
  std::optional<bool> symmetric;
};

// A network's shape and its routing. Nodes count from 0; switches, if any, follow them.
class Topology {
 public:
  explicit Topology(NodeId nodes) : nodes_(nodes) {}
  virtual ~Topology() = default;

  NodeId nodes() const { return nodes_; }
  virtual NodeId switches() const { return 0; }
  NodeId vertices() const { return nodes() + switches(); }

  // The neighbour of `here` on the way to the node `destination`, which is not `here`.
  virtual NodeId next_hop(NodeId here, NodeId destination) const = 0;

  // The default follows every route, and so refuses more than 4,096 nodes.
  virtual Metrics metrics() const;

  // Both ends included.
  std::vector<NodeId> route(NodeId source, NodeId destination) const;

 protected:
  // `total` is over ordered pairs of nodes.
  double mean_over_pairs(double total) const {
    return nodes_ > 1 ? total / nodes_ / (nodes_ - 1) : 0;
  }

 private:
  NodeId nodes_;
};

using MakeTopology = std::function<std::unique_ptr<Topology>(NodeId nodes)>;

Registry<MakeTopology>& topologies();

inline constexpr Parameter topology_parameter{
    "topology", "", "hypercube",
    "hypercube, ring, mesh2d, mesh3d, torus2d, torus3d, complete or fat-tree"};

// Decimal, or binary after `0b`.
NodeId parse_node(std::string_view text, NodeId nodes);

}  // namespace gridcube
