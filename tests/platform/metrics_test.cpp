#include <bit>
#include <numeric>
#include <set>

#include "gridcube/platform/built_in_topologies.hpp"
#include "support/support.hpp"

namespace gridcube::test {

// A topology's links, found by following its routes, and what brute force says of them.
class Graph {
 public:
  explicit Graph(const Topology& topology)
      : nodes_(topology.nodes()),
        distance_(topology.vertices(), std::vector(topology.vertices(), 99)) {
    for (NodeId pair = 0; pair < nodes_ * nodes_; ++pair) {
      const auto path = topology.route(pair / nodes_, pair % nodes_);
      route_hops += std::ssize(path) - 1;
      for (std::size_t hop = 1; hop < path.size(); ++hop)
        links.insert(std::minmax(path[hop - 1], path[hop]));
    }
    for (const auto& [one, other] : links) distance_[one][other] = distance_[other][one] = 1;
    for (std::size_t via = 0; via < distance_.size(); ++via) {
      distance_[via][via] = 0;
      for (auto& row : distance_) {
        for (std::size_t to = 0; to < row.size(); ++to)
          row[to] = std::min(row[to], row[via] + distance_[via][to]);
      }
    }
  }

  std::int64_t degree() const {
    std::int64_t most = 0;
    for (const auto& row : distance_) most = std::max(most, std::ranges::count(row, 1));
    return most;
  }

  Integers node_distances() const {
    Integers all;
    for (NodeId pair = 0; pair < nodes_ * nodes_; ++pair)
      all.push_back(distance_[pair / nodes_][pair % nodes_]);
    return all;
  }

  // Switches may fall on either side.
  std::int64_t bisection() const {
    std::int64_t best = std::ssize(links);
    for (unsigned side = 0; side < 1U << distance_.size(); ++side) {
      if (std::popcount(side % (1U << nodes_)) != nodes_ / 2) continue;
      best = std::min(best, std::ranges::count_if(links, [&](const auto& link) {
                        return ((side >> link.first ^ side >> link.second) & 1) != 0;
                      }));
    }
    return best;
  }

  bool symmetric() const {
    for (NodeId node = 0; node < nodes_; ++node) {
      if (!extends({node})) return false;
    }
    return true;
  }

  std::set<std::pair<NodeId, NodeId>> links;
  std::int64_t route_hops = 0;

 private:
  // Whether the images of the first nodes extend to a map of all nodes that keeps their distances.
  bool extends(std::vector<NodeId> images) const {
    const std::size_t last = images.size() - 1;
    for (std::size_t node = 0; node < last; ++node) {
      if (distance_[node][last] != distance_[images[node]][images[last]]) return false;
    }
    if (std::ssize(images) == nodes_) return true;
    for (images.push_back(0); images.back() < nodes_; ++images.back()) {
      if (extends(images)) return true;
    }
    return false;
  }

  NodeId nodes_;
  std::vector<std::vector<int>> distance_;
};

void expect_brute_force_agrees(const Topology& topology) {
  const Metrics metrics = topology.metrics();
  const Graph graph(topology);
  const Integers distances = graph.node_distances();
  const std::int64_t total = std::accumulate(distances.begin(), distances.end(), std::int64_t{});
  EXPECT_EQ(graph.route_hops, total) << "every route is a shortest one";
  EXPECT_EQ(metrics.degree, graph.degree());
  EXPECT_EQ(metrics.links, graph.links.size());
  EXPECT_EQ(metrics.diameter, std::ranges::max(distances));
  EXPECT_NEAR(metrics.mean_distance * topology.nodes() * (topology.nodes() - 1),
              static_cast<double>(total), 1e-6);
  if (topology.vertices() > 18) return;
  EXPECT_EQ(metrics.symmetric, graph.symmetric());
  const std::int64_t bisection = graph.bisection();
  EXPECT_GE(metrics.bisection_width, bisection);
  EXPECT_TRUE(metrics.bisection_width == bisection || !metrics.bisection_is_exact);
}

TEST(Metrics, AgreeWithBruteForceOnEverySmallGraph) {
  for (const auto& entry : topologies().entries()) {
    for (NodeId nodes = 1; nodes <= 36; ++nodes) {
      SCOPED_TRACE(fmt::format("{} of {}", entry.name, nodes));
      expect_brute_force_agrees(*entry.thing(nodes));
    }
  }
}

TEST(Metrics, LongestWireOfACubeIsThatOfItsLayout) {
  for (NodeId nodes = 2; nodes <= 130; nodes += 7) {
    double longest = 0;
    for (const auto& [one, other] : Graph(Hypercube(nodes)).links) {
      longest = std::max<double>(longest, 1 << std::countr_zero<unsigned>(one ^ other) / 3);
    }
    EXPECT_EQ(Hypercube(nodes).metrics().wire_length, longest) << nodes;
  }
}

TEST(Metrics, LargeLatticesHaveTheTextbookBisections) {
  EXPECT_EQ(Lattice(1024, 2, false).metrics().bisection_width, 32);
  EXPECT_EQ(Lattice(4096, 3, true).metrics().bisection_width, 512);
  EXPECT_EQ(Lattice(27, 3, false).metrics().bisection_width, 9 + 3 + 1);
}

}  // namespace gridcube::test
