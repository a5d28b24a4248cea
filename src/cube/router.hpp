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

  std::size_t links_used() const { return ports_.size(); }
  void append_loads(NodeId here, std::vector<LinkLoad>& loads) const;

 private:
  struct Port {
    NodeId to = 0;
    std::int64_t messages = 0;
    std::int64_t bytes = 0;
    Time free_at{};
  };

  Port& port_to(NodeId neighbour);

  // Only those in use, sorted, so that a million idle links cost nothing.
  std::vector<Port> ports_;
};

}  // namespace gridcube::cube
