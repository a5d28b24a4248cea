// A topology of your own: every route passes through node 0.
//
//   gridcube topology star,ring --nodes 16 --plugin build/examples/star.so
//   gridcube bench exchange --topology star --plugin build/examples/star.so --clock virtual
#include "gridcube/platform/topology.hpp"

namespace {

using gridcube::NodeId;

class Star final : public gridcube::Topology {
 public:
  using Topology::Topology;

  NodeId next_hop(NodeId here, NodeId destination) const override {
    return here == 0 ? destination : 0;
  }
};

}  // namespace

extern "C" void gridcube_plugin() {
  gridcube::topologies().add("star", [](NodeId nodes) { return std::make_unique<Star>(nodes); });
}
