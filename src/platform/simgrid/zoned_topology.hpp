#pragma once

#include "gridcube/platform/topology.hpp"
#include "platform/simgrid/zones.hpp"

namespace gridcube::simgrid {

// The compute nodes, in the order of their numbers.
struct NodeOrder {
  std::vector<PointId> points;
  std::vector<std::vector<std::int32_t>> groups;
};

// The vertices are the nodes and then the links, each of which owns itself as its port 0. A file
// with no link at all describes only hosts, and every two of those are joined by the usual link.
// It remembers routes, so threads cannot share it.
class ZonedTopology : public Topology {
 public:
  ZonedTopology(std::string file, Links links, Zones zones, NodeOrder order);

  NodeId switches() const override { return links_.count(); }
  NodeId next_hop(NodeId here, NodeId destination) const override;
  Hop hop(NodeId here, const Journey& journey) const override;
  Link link(NodeId here, std::int32_t port, const Link& usual) const override;
  NodeId far_end(NodeId here, std::int32_t port) const override;
  Duration least_latency(const Link& /*usual*/) const override { return {}; }
  std::string vertex_name(NodeId vertex) const override;
  std::string link_name(NodeId here, std::int32_t port) const override;
  std::optional<NodeId> find_node(std::string_view name) const override;
  std::vector<std::vector<std::int32_t>> groups() const override { return order_.groups; }
  Metrics metrics() const override;

 private:
  struct KnownRoute {
    NodeId source = -1;
    NodeId destination = -1;
    std::vector<LinkId> links;
  };

  const std::vector<LinkId>& links_between(NodeId source, NodeId destination) const;

  std::string file_;
  Links links_;
  Zones zones_;
  NodeOrder order_;
  // By point; -1 for any that is not a compute node.
  std::vector<NodeId> node_of_;
  // A route replaces whichever other has its slot.
  mutable std::vector<KnownRoute> recent_;
};

}  // namespace gridcube::simgrid
