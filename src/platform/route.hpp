#pragma once

#include "gridcube/platform/platform.hpp"

namespace gridcube {

struct Route {
  struct CrossedLink {
    NodeId from;
    Hop hop;
    Link cost;
  };

  std::vector<NodeId> path;
  std::vector<CrossedLink> links;
  // The sum of the latencies, with the port's, and the narrowest bandwidth.
  Link cost;
};

// Refuses one whose latency is past the limit.
Route follow_route(const Platform& platform, const Topology& topology, Journey journey);

}  // namespace gridcube
