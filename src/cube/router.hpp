#pragma once

#include <vector>

#include "gridcube/cube/machine.hpp"

namespace gridcube::cube {

// Owns one vertex's outgoing links. Each carries one message at a time, first come first served.
class Router {
 public:
  // Sends a packet on its next hop.
  void forward(Context& context, const Topology& topology, const Machine& machine, NodeId here,
               Message packet);

  std::size_t links_used() const { return used_; }
  void append_loads(NodeId here, std::vector<LinkLoad>& loads) const;

 private:
  struct Port {
    NodeId to = -1;
    std::int64_t messages = 0;
    std::int64_t bytes = 0;
    Time free_at{};
  };

  Port& slot_for(NodeId here, NodeId neighbour);
  Port& port_to(NodeId here, NodeId neighbour);

  // An open hash table of those in use: idle links cost nothing, and a hop touches one cache line.
  std::vector<Port> ports_;
  std::size_t used_ = 0;
};

}  // namespace gridcube::cube
