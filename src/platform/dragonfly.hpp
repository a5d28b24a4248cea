#pragma once

#include "gridcube/platform/switched_topology.hpp"

namespace gridcube {

// The switches of a group are all linked, and each two groups have equally many global links.
class Dragonfly final : public SwitchedTopology {
 public:
  enum class Routing { minimal, valiant };
  static constexpr auto routing_names = std::to_array<std::string_view>({"minimal", "valiant"});

  struct Shape {
    NodeId nodes_per_switch = 1;
    NodeId switches_per_group = 1;
    // Of the whole machine, though a job may use only the first.
    NodeId groups = 2;
    // Of each switch. Those that would not reach all other groups equally are left unused.
    NodeId global_links = 1;
    Routing routing = Routing::minimal;
    // Of a link between two switches, as a multiple of the bandwidth of a node's link.
    double link_width = 1;
    // Where global links differ from the others.
    std::optional<Duration> global_latency;
    std::optional<double> global_bytes_per_s;
  };

  Dragonfly(NodeId nodes, const Shape& shape);

  Link link(NodeId here, std::int32_t port, const Link& usual) const override;
  NodeId far_end(NodeId here, std::int32_t port) const override;
  Duration least_latency(const Link& usual) const override;
  // Distances are those of the minimal routes.
  Metrics metrics() const override;

 private:
  Hop switch_hop(NodeId from_switch, const Journey& journey) const override;
  std::string switch_name(NodeId number) const override;

  NodeId group_of(NodeId node) const { return leaf_of(node) / shape_.switches_per_group; }
  NodeId next_group(NodeId group, const Journey& journey) const;
  // A group numbers its global links, and deals them to its switches in turn.
  NodeId global_link(NodeId from_group, NodeId to_group, NodeId lane) const;
  NodeId owner_of(NodeId group, NodeId global_link) const;

  Shape shape_;
  // The links between two groups.
  NodeId lanes_;
};

}  // namespace gridcube
