#include "gridcube/platform/topology.hpp"

namespace gridcube {

NodeId Hypercube::next_hop(NodeId here, NodeId destination) const {
  // Some differing bit always leads to a node that exists: one that is set here, or else any.
  for (NodeId differing = here ^ destination;; differing &= differing - 1) {
    const NodeId neighbour = here ^ (differing & -differing);
    if (neighbour < nodes()) return neighbour;
  }
}

}  // namespace gridcube
