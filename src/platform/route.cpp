#include "platform/route.hpp"

#include <algorithm>

namespace gridcube {

Route follow_route(const Platform& platform, const Topology& topology, Journey journey) {
  Route route{topology.route(journey.source, journey.destination)};
  if (journey.source == journey.destination) {
    const Platform::Node& node = platform.node;
    route.cost = {node.pair.latency, std::min(node.pair.bytes_per_s, node.memory_bytes_per_s)};
  } else {
    route.cost.latency = platform.delayed(platform.port.latency);
  }
  for (; journey.hops + 1 < std::ssize(route.path); ++journey.hops) {
    const NodeId here = route.path[journey.hops];
    const Hop hop = topology.hop(here, journey);
    if (hop.port == Hop::no_port) continue;
    const Link link = platform.delayed(topology.link(here, hop.port, platform.link));
    route.links.push_back({here, hop, link});
    route.cost.latency += link.latency;
    route.cost.bytes_per_s = std::min(route.cost.bytes_per_s, link.bytes_per_s);
    if (to_seconds(route.cost.latency) > limits::delay_seconds) {
      throw bad_input("a route's latency is over {:g} s.\nUse quicker links.",
                      limits::delay_seconds);
    }
  }
  return route;
}

}  // namespace gridcube
