#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "gridcube/core/registry.hpp"
#include "gridcube/core/settings.hpp"

namespace gridcube {

using NodeId = std::int32_t;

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

  // Both ends included.
  std::vector<NodeId> route(NodeId source, NodeId destination) const;

 private:
  NodeId nodes_;
};

// Any node count: the cube of the next power of two, less its highest nodes.
class Hypercube final : public Topology {
 public:
  using Topology::Topology;

  // E-cube routing. Lowest bit first keeps the channel order acyclic, so routes cannot deadlock.
  NodeId next_hop(NodeId here, NodeId destination) const override;
};

using MakeTopology = std::function<std::unique_ptr<Topology>(NodeId nodes)>;

Registry<MakeTopology>& topologies();

inline constexpr Parameter topology_parameter{
    "topology", "", "hypercube",
    "hypercube, ring, mesh2d, mesh3d, torus2d, torus3d, complete or fat-tree"};

// Decimal, or binary after `0b`.
NodeId parse_node(std::string_view text, NodeId nodes);

}  // namespace gridcube
