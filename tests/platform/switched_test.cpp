#include <bit>

#include "link_loads.hpp"

namespace gridcube::test {

TEST(FatTree, EveryShiftPastALeafTakesTaperTimesAsLong) {
  for (const NodeId size : {4, 7, 27, 32}) {
    for (const double taper : {1.0, 1.5, 2.0, 3.0, 3.7, 40.0}) {
      const std::string text = fmt::format("fat-tree(nodes_per_switch={}, taper={})", size, taper);
      const auto tree = parse_topology(text).make(4 * size);
      for (NodeId shift = size; shift <= 3 * size; ++shift)
        ASSERT_NEAR(RouteLoads(*tree).add_shift(shift).busiest(), taper, 1e-9) << text << shift;
      EXPECT_DOUBLE_EQ(RouteLoads(*tree).add(0, size).bytes_per_s, std::min(1.0, size / taper));
    }
  }
}

TEST(FatTree, TapersMultiplyBetweenPods) {
  const auto tree =
      parse_topology("fat-tree(nodes_per_switch=6, taper=2, switches_per_pod=4, core_taper=2.5)")
          .make(96);
  for (NodeId shift = 24; shift <= 72; ++shift)
    ASSERT_NEAR(RouteLoads(*tree).add_shift(shift).busiest(), 5, 1e-9) << shift;
  EXPECT_THAT(names_on_route(*tree, 0, 25),
              ElementsAre("0", "leaf 0", "spine 1", "core 1", "spine 4", "leaf 4", "25"));
}

TEST(Switches, ARouteIsTheSameInAJobOfAnySize) {
  for (const char* text :
       {"fat-tree(nodes_per_switch=3, taper=3)", "hypercube(nodes_per_switch=3)", "torus3d(4,4,8)",
        "dragonfly(nodes_per_switch=3, switches_per_group=4)",
        "dragonfly(nodes_per_switch=3, switches_per_group=4, routing=valiant)"}) {
    const ChosenTopology chosen = parse_topology(text);
    const auto whole = chosen.make(100);
    for (NodeId nodes = 2; nodes < 100; ++nodes) {
      const auto part = chosen.make(nodes);
      for (NodeId other = 0; other < nodes; ++other) {
        ASSERT_EQ(names_on_route(*part, other, nodes - 1), names_on_route(*whole, other, nodes - 1))
            << text;
      }
    }
  }
}

TEST(Switches, ACubeOfThemAddsTwoLinksToTheHammingDistance) {
  const auto cube = parse_topology("hypercube(nodes_per_switch=9)").make(100);
  for (NodeId node = 0; node < 99; ++node)
    EXPECT_EQ(cube->route(node, 99).size(), 3 + std::popcount<unsigned>(node / 9 ^ 11));
}

TEST(Switches, GroupTheirNodes) {
  using Groups = std::vector<std::vector<std::int32_t>>;
  const auto groups = [](const char* text) { return parse_topology(text).make(11)->groups(); };
  EXPECT_EQ(groups("hypercube"), (Groups{{11}}));
  EXPECT_EQ(groups("hypercube(nodes_per_switch=4)"), (Groups{{4, 4, 3}}));
  EXPECT_EQ(groups("fat-tree(nodes_per_switch=4, switches_per_pod=2)"), (Groups{{4, 4}, {3}}));
  EXPECT_EQ(groups("dragonfly(nodes_per_switch=3, switches_per_group=2)"),
            (Groups{{3, 3}, {3, 2}}));
}

TEST(Dragonfly, HasTheLinksThatItsRoutesUse) {
  // Nine groups of six local links, and one global link for each two of them.
  const auto balanced = parse_topology("dragonfly(nodes_per_switch=2, switches_per_group=4)");
  EXPECT_EQ(balanced.make(72)->metrics().links, 72 + 9 * 6 + 36);
  EXPECT_EQ(balanced.make(72)->metrics().diameter, 5);
  for (const NodeId nodes : {8, 24, 72, 160}) expect_metrics_follow_routes(*balanced.make(nodes));
  for (const int groups : {1, 2, 3, 4, 6}) {
    const auto text =
        fmt::format("dragonfly(nodes_per_switch=2, switches_per_group=4, groups={})", groups);
    expect_metrics_follow_routes(*parse_topology(text).make(1));
  }
}

TEST(Dragonfly, MinimalRoutesCrossOneGlobalLinkAndValiantsTwo) {
  for (const int crossings : {1, 2}) {
    const auto dragonfly =
        parse_topology(fmt::format("dragonfly(nodes_per_switch=2, switches_per_group=4, "
                                   "global_latency=100ns, global_bandwidth=0.5, routing={})",
                                   crossings == 1 ? "minimal" : "valiant"))
            .make(72);
    for (NodeId pair = 0; pair < 72 * 72; ++pair) {
      const Link cost = RouteLoads(*dragonfly).add(pair / 72, pair % 72);
      const bool apart = pair / 72 / 8 != pair % 72 / 8;
      ASSERT_EQ(cost.latency.count() / 100, apart ? crossings : 0);
      ASSERT_LE(cost.latency.count() % 100, 3 + crossings);
      ASSERT_EQ(cost.bytes_per_s == 0.5, apart);
    }
    EXPECT_EQ(dragonfly->least_latency({Duration{500}}), Duration{100});
  }
}

TEST(Dragonfly, ValiantSpreadsTheWorstShift) {
  const auto busiest = [](std::string_view routing) {
    const auto text =
        fmt::format("dragonfly(nodes_per_switch=4, switches_per_group=8, routing={})", routing);
    return RouteLoads(*parse_topology(text).make(33 * 32)).add_shift(32).busiest();
  };
  EXPECT_EQ(busiest("minimal"), 32);
  EXPECT_LE(busiest("valiant"), 12);
}

TEST(TopologyText, TakesAnyCaseAndBlanks) {
  EXPECT_EQ(parse_topology(" Torus3D ( 4, 4,8 , Nodes-Per-Switch = 2 )").nodes, 256);
  EXPECT_EQ(parse_topology("hypercube(dimensions=4, nodes_per_switch=9)").nodes, 144);
  EXPECT_EQ(parse_topology("Fat-Tree").name, "fat-tree");
  EXPECT_THAT(parse_topology("mesh2d(2,5)").make(1)->route(0, 5), ElementsAre(0, 1, 3, 5));
}

TEST(TopologyText, NamesWhatIsWrong) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"fat-tre(taper=1.5)", "`fat-tree`"},
           {"fat-tree(taper=3)", "needs `nodes_per_switch`"},
           {"fat-tree(27)", "has no name"},
           {"fat-tree(nodes_per_switch=4, tapper=3)", "`taper`"},
           {"fat-tree(nodes_per_switch=4, taper=0.5)", "taper: `0.5` is not from 1"},
           {"fat-tree(nodes_per_switch=4, core_taper=2)", "needs `switches_per_pod`"},
           {"fat-tree(nodes_per_switch=0)", "nodes_per_switch: `0`"},
           {"ring(nodes_per_switch=2, nodes_per_switch=3)", "twice"},
           {"torus3d(4,4)", "takes 3 sides, not 2"},
           {"torus3d(4,4,4", "closing bracket"},
           {"torus3d(4096,4096,4096)", "more than 4194304 nodes"},
           {"mesh2d(4,4)", "has 16 nodes, but 20 are needed"},
           {"dragonfly", "needs `nodes_per_switch`"},
           {"dragonfly(nodes_per_switch=1, switches_per_group=2, global_links=1)",
            "global_links=5"},
           {"dragonfly(nodes_per_switch=9, switches_per_group=9, groups=2, routing=valiant)",
            "third"},
           {"missing.conf", "missing.conf"}}) {
    const std::string& typed = text;
    EXPECT_THAT(error_of([&] { parse_topology(typed).make(20); }), HasSubstr(cause)) << text;
  }
}

}  // namespace gridcube::test
