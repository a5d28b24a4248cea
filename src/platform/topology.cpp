#include "gridcube/platform/topology.hpp"

#include <charconv>

#include "gridcube/core/quantity.hpp"

namespace gridcube {

std::vector<NodeId> Topology::route(NodeId source, NodeId destination) const {
  std::vector<NodeId> path{source};
  while (path.back() != destination) {
    const NodeId next = next_hop(path.back(), destination);
    if (next < 0 || next >= vertices() || std::ssize(path) >= vertices()) {
      throw run_failed("the topology's route from {} to {} never arrives.", source, destination);
    }
    path.push_back(next);
  }
  return path;
}

Registry<MakeTopology>& topologies() {
  static Registry<MakeTopology> registry{
      {"hypercube", [](NodeId nodes) { return std::make_unique<Hypercube>(nodes); }},
  };
  return registry;
}

NodeId parse_node(std::string_view text, NodeId nodes) {
  if (!text.starts_with("0b")) return static_cast<NodeId>(parse_whole(text, 0, nodes - 1));
  NodeId node = 0;
  const auto [end, error] = std::from_chars(text.begin() + 2, text.end(), node, 2);
  if (error != std::errc{} || end != text.end() || node < 0 || node >= nodes) {
    throw bad_input("{} is not a node from 0b0 to {:#b}.", quote(text), nodes - 1);
  }
  return node;
}

}  // namespace gridcube
