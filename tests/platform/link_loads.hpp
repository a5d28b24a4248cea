#pragma once

#include <map>

#include "gridcube/platform/topology.hpp"
#include "support/support.hpp"

namespace gridcube::test {

inline constexpr Link unit_link{Duration{1}, 1};

// What routes put on each directed link, where the usual link carries one message a second.
class RouteLoads {
 public:
  explicit RouteLoads(const Topology& topology) : topology_(topology) {}

  // Gives the route's cost.
  Link add(NodeId source, NodeId destination) {
    Link cost;
    Journey journey{source, destination};
    for (NodeId here = source; here != destination; ++journey.hops) {
      const Hop hop = topology_.hop(here, journey);
      EXPECT_EQ(topology_.far_end(here, hop.port), hop.to);
      const Link link = topology_.link(here, hop.port, unit_link);
      seconds[{here, hop.port}] += 1 / link.bytes_per_s;
      cost = {cost.latency + link.latency, std::min(cost.bytes_per_s, link.bytes_per_s)};
      here = hop.to;
    }
    return cost;
  }

  RouteLoads& add_shift(NodeId shift) {
    for (NodeId node = 0; node < topology_.nodes(); ++node)
      add(node, (node + shift) % topology_.nodes());
    return *this;
  }

  double busiest() const {
    double most = 0;
    for (const auto& link : seconds) most = std::max(most, link.second);
    return most;
  }

  std::map<std::pair<NodeId, std::int32_t>, double> seconds;

 private:
  const Topology& topology_;
};

// The links, the degree and the distances are those that all the routes show.
inline void expect_metrics_follow_routes(const Topology& topology) {
  RouteLoads loads(topology);
  std::int64_t total = 0;
  std::int64_t longest = 0;
  const NodeId nodes = topology.nodes();
  for (NodeId pair = 0; pair < nodes * nodes; ++pair) {
    const std::int64_t hops = loads.add(pair / nodes, pair % nodes).latency.count();
    total += hops;
    longest = std::max(longest, hops);
  }
  Integers degrees(topology.vertices());
  for (const auto& link : loads.seconds) ++degrees[link.first.first];
  const Metrics metrics = topology.metrics();
  EXPECT_EQ(2 * metrics.links, loads.seconds.size());
  EXPECT_EQ(metrics.degree, std::ranges::max(degrees));
  EXPECT_EQ(metrics.diameter, longest);
  EXPECT_NEAR(metrics.mean_distance * nodes * (nodes - 1), static_cast<double>(total), 1e-6);
}

inline Texts names_on_route(const Topology& topology, NodeId source, NodeId destination) {
  Texts names;
  for (const NodeId vertex : topology.route(source, destination))
    names.push_back(topology.vertex_name(vertex));
  return names;
}

}  // namespace gridcube::test
