#pragma once

#include "gridcube/platform/switched_topology.hpp"

namespace gridcube {

// A direct topology whose nodes have become switches, with nodes filling those in order.
class SwitchedDirect final : public SwitchedTopology {
 public:
  SwitchedDirect(std::shared_ptr<const Topology> direct, NodeId nodes, NodeId nodes_per_switch,
                 double link_width);

  Link link(NodeId here, std::int32_t port, const Link& usual) const override {
    return widened_between_switches(here, port, usual, link_width_);
  }
  Metrics metrics() const override;

 private:
  Hop switch_hop(NodeId from_switch, const Journey& journey) const override {
    return hop_to_switch(direct_->next_hop(from_switch, leaf_of(journey.destination)));
  }

  std::shared_ptr<const Topology> direct_;
  NodeId nodes_per_switch_;
  double link_width_;
};

}  // namespace gridcube
