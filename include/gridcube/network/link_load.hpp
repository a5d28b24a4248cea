#pragma once

#include "gridcube/platform/topology.hpp"

namespace gridcube::network {

// The traffic on one link, which is a port of the vertex `from`.
struct LinkLoad {
  NodeId from = 0;
  std::int32_t port = 0;
  std::int64_t messages = 0;
  std::int64_t bytes = 0;
};

}  // namespace gridcube::network
