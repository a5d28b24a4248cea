#include <bit>

#include "gridcube/platform/built_in_topologies.hpp"
#include "gridcube/platform/grid.hpp"
#include "support/support.hpp"

namespace gridcube::test {

TEST(Hypercube, TakesTheKnownRoutes) {
  EXPECT_THAT(Hypercube(16).route(6, 13), ElementsAre(6, 7, 5, 13));
  EXPECT_THAT(Hypercube(20).route(19, 12), ElementsAre(19, 18, 16, 0, 4, 12));
  EXPECT_THAT(Hypercube(20).route(12, 19), ElementsAre(12, 13, 15, 11, 3, 19));
  EXPECT_THAT(Hypercube(100).route(99, 28), ElementsAre(99, 98, 96, 64, 68, 76, 92, 28));
  EXPECT_THAT(Hypercube(20'000).route(19999, 12345),
              ElementsAre(19999, 19997, 19993, 19481, 19513, 18489, 16441, 57, 4153, 12345));
}

TEST(Hypercube, EveryRouteHasTheHammingLengthAtAnyNodeCount) {
  for (NodeId nodes = 1; nodes <= 40; ++nodes) {
    for (NodeId pair = 0; pair < nodes * nodes; ++pair) {
      const NodeId from = pair / nodes;
      const NodeId to = pair % nodes;
      ASSERT_EQ(Hypercube(nodes).route(from, to).size(), std::popcount<unsigned>(from ^ to) + 1);
    }
  }
}

TEST(Grid, NumbersAnUnevenTreeAcross) {
  const Grid grid({{2, 3}, {4}});
  EXPECT_EQ(grid.describe(), "2/1-2/2-4");
  EXPECT_EQ(grid.members(Level::cluster, 1).first, 5);
  EXPECT_EQ(grid.common_level(0, 1), Level::network);
  EXPECT_EQ(grid.common_level(1, 2), Level::cluster);
  EXPECT_EQ(grid.common_level(4, 5), Level::grid);
}

}  // namespace gridcube::test
