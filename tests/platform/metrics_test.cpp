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
  EXPECT_EQ(metrics.symmetric.value_or(graph.symmetric()), graph.symmetric());
  const std::int64_t bisection = graph.bisection();
  EXPECT_GE(metrics.bisection_width, bisection);
  EXPECT_TRUE(metrics.bisection_width == bisection || !metrics.bisection_is_exact);
}

TEST(Metrics, AgreeWithBruteForceOnEverySmallGraph) {
  for (const auto& entry : topologies().entries()) {
    for (NodeId nodes = 1; nodes <= 36; ++nodes) {
      SCOPED_TRACE(fmt::format("{} of {}", entry.name, nodes));
      EXPECT_TRUE(entry.thing(nodes)->metrics().symmetric.has_value());
      expect_brute_force_agrees(*entry.thing(nodes));
    }
  }
}

TEST(Metrics, AgreeWithBruteForceForAnySides) {
  for (const std::string_view kind : {"mesh", "torus"}) {
    for (int sides = 0; sides < 7 * 7 * 3; ++sides) {
      const std::string text =
          fmt::format("{}3d({},{},{})", kind, sides % 7 + 1, sides / 7 % 7 + 1, sides / 49 + 1);
      SCOPED_TRACE(text);
      const auto topology = parse_topology(text).make(1);
      if (topology->nodes() <= 16) expect_brute_force_agrees(*topology);
    }
  }
}

TEST(Metrics, AgreeWithBruteForceOnSwitches) {
  for (const auto& [text, nodes] : std::vector<std::pair<std::string, NodeId>>{
           {"fat-tree(nodes_per_switch=4, taper=2)", 12},
           {"fat-tree(nodes_per_switch=4, taper=4)", 11},
           {"fat-tree(nodes_per_switch=3)", 9},
           {"fat-tree(nodes_per_switch=9, taper=3)", 5},
           {"fat-tree(nodes_per_switch=2, taper=2, switches_per_pod=2, core_taper=2)", 8},
           {"fat-tree(nodes_per_switch=6, taper=1.5, switches_per_pod=4, core_taper=2)", 72},
           {"hypercube(nodes_per_switch=3)", 12},
           {"hypercube(nodes_per_switch=3)", 11},
           {"hypercube(nodes_per_switch=3)", 2},
           {"ring(5, nodes_per_switch=2)", 10},
           {"mesh2d(2,3, nodes_per_switch=2)", 12},
           {"torus3d(3,2,4, nodes_per_switch=2)", 48},
           {"complete(nodes_per_switch=3)", 10},
           {"dragonfly(nodes_per_switch=2, switches_per_group=2, groups=3)", 12}}) {
    SCOPED_TRACE(fmt::format("{} of {}", text, nodes));
    expect_brute_force_agrees(*parse_topology(text).make(nodes));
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
