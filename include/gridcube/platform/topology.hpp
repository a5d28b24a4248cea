#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gridcube/core/registry.hpp"
#include "gridcube/core/settings.hpp"
#include "gridcube/platform/link.hpp"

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
  // Empty if the places of the nodes, and so the lengths of the links, are not known.
  std::string layout;
  // Whether the network looks the same from every node. Empty if that is not known.
  std::optional<bool> symmetric;
};

// A message on its way between two different nodes.
struct Journey {
  NodeId source = 0;
  NodeId destination = 0;
  // Those made so far.
  std::int32_t hops = 0;
};

// One step of a route, from a vertex to another. A vertex numbers the links that it owns as its
// ports, from 0 and with any gaps. So parallel links have a port each, and a link that many routes
// share in both directions is the one port of a vertex of its own.
struct Hop {
  // For a step that crosses no link, and costs nothing.
  static constexpr std::int32_t no_port = -1;

  NodeId to = 0;
  std::int32_t port = 0;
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

  // For routes that depend on more than `next_hop` is told, or that choose among parallel links. A
  // journey always takes the same route, which ends when it reaches its destination.
  virtual Hop hop(NodeId here, const Journey& journey) const {
    const NodeId next = next_hop(here, journey.destination);
    return {next, next};
  }

  // What a port's link costs, on a machine whose links usually cost `usual`.
  virtual Link link(NodeId /*here*/, std::int32_t /*port*/, const Link& usual) const {
    return usual;
  }
  // The vertex that a port leads to; for a link that is a vertex of its own, that vertex.
  virtual NodeId far_end(NodeId /*here*/, std::int32_t port) const { return port; }
  // Of any hop.
  virtual Duration least_latency(const Link& usual) const { return usual.latency; }

  // For people: a number, or a name from the machine's file.
  virtual std::string vertex_name(NodeId vertex) const { return std::to_string(vertex); }
  virtual std::string link_name(NodeId here, std::int32_t port) const {
    return fmt::format("{} to {}", vertex_name(here), vertex_name(far_end(here, port)));
  }
  // The node that a host name stands for, where nodes have names.
  virtual std::optional<NodeId> find_node(std::string_view /*name*/) const { return std::nullopt; }

  // For each cluster, the number of consecutive nodes in each of its networks. A network is the
  // nodes of one switch, and a cluster is a pod or a group of such switches.
  virtual std::vector<std::vector<std::int32_t>> groups() const { return {{nodes()}}; }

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

// What the text of `--topology` names.
struct ChosenTopology {
  std::string name;
  // For a job on the first `nodes`. It may have more nodes than that. Throws if it has fewer.
  std::function<std::shared_ptr<const Topology>(NodeId nodes)> make;
  // Where its text or its file fixes their number.
  std::optional<NodeId> nodes;
  // The file that it was read from, if any.
  std::string file;
};

// A registered name, `name(parameter, ...)`, or a Slurm topology file, which counts from `folder`.
ChosenTopology parse_topology(std::string_view text, const std::filesystem::path& folder = {});

inline constexpr Parameter topology_parameter{
    "topology", "network.topology", "hypercube",
    "hypercube, ring, mesh2d, mesh3d, torus2d, torus3d, complete, fat-tree or dragonfly, with any "
    "parameters as in 'fat-tree(nodes_per_switch=27, taper=3)'; or a Slurm topology file"};

// Decimal, or binary after `0b`.
NodeId parse_node(std::string_view text, NodeId nodes);

}  // namespace gridcube
