#include "gridcube/platform/simgrid_platform.hpp"

#include <numeric>

#include "support/support.hpp"

namespace gridcube::test {

TEST(SimgridPlatform, SitesAreClustersAndCoresArePes) {
  const Scratch scratch;
  const SimgridGrid platform =
      read_simgrid_platform(scratch.write("p.xml", R"(<platform><zone id="world">
    <zone id="a"><cluster radical="1-2,7" core="2" speed="2Gf,1Gf" lat="50us" bw="1GBps"/><host speed="1f"/></zone>
    <zone id="b"><zone id="deep"><cluster radical="0" speed="3f"/></zone></zone>
    <link bandwidth="80Mbps" latency="5ms"/></zone></platform>)"));
  EXPECT_EQ(platform.shape, (Shape{{1, 6}, {1}}));
  EXPECT_THAT(platform.speeds, ElementsAre(1, 2e9, 2e9, 2e9, 2e9, 2e9, 2e9, 3));
  EXPECT_EQ(platform.links[Level::network].value().latency, std::chrono::microseconds{100});
  EXPECT_EQ(platform.links[Level::grid].value().bytes_per_s, 1e7);
}

TEST(SimgridPlatform, NamesTheLineOfAFault) {
  const Scratch scratch;
  const auto read = [&](const char* text) {
    return error_of([&] { read_simgrid_platform(scratch.write("p.xml", text)); });
  };
  EXPECT_THAT(read("<platform>\n<host speed='fast'/></platform>"),
              HasSubstr("p.xml:2: <host>'s speed"));
  EXPECT_THAT(read("<platform>\n\n<host </platform>"), HasSubstr("p.xml:3: this is not valid XML"));
  EXPECT_THAT(read("<platform><cluster radical='0-999999999' speed='1'/></platform>"),
              HasSubstr("more than"));
}

TEST(SimgridPlatform, Grid5000HasItsPublishedTotals) {
  SKIP_WITHOUT(data_file("g5k.xml"));
  const SimgridGrid platform = read_simgrid_platform(data_file("g5k.xml"));
  const Grid grid(platform.shape);
  EXPECT_EQ(std::tuple(grid.groups(Level::cluster), grid.groups(Level::network), grid.pes()),
            std::tuple(9, 40, 1528));
  EXPECT_NEAR(std::accumulate(platform.speeds.begin(), platform.speeds.end(), 0.0), 19086.2769e9,
              1e5);
}

}  // namespace gridcube::test
