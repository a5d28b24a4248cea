#include "gridcube/cube/bench.hpp"

#include <numbers>

#include "cube/bench_runs.hpp"
#include "gridcube/core/random.hpp"

namespace gridcube::test {

TEST(Bench, VirtualPiOnTwoNodesTakesTheTimeOfTheFormula) {
  const Record run =
      virtual_bench("pi --size 1e6 --nodes 2 --speed 1e6 --latency 1s --bandwidth 8").at(0).summary;
  // Each way 8 bytes take a second and the latency another; half a million panels take three.
  EXPECT_EQ(run.number("time_s"), 7);
  EXPECT_EQ(run.number("speedup"), 6.0 / 7);
}

TEST(BenchOnRanks, SortGivesTheStandardSortsChecksumOnBothClocks) {
  std::vector<std::uint32_t> keys(10'007);
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = static_cast<std::uint32_t>(mix(i) >> 32);
  std::ranges::sort(keys);
  std::uint64_t checksum = 0;
  for (std::size_t i = 0; i < keys.size(); ++i) checksum += (i + 1) * keys[i];

  for (const char* options : {"--repeat 1", "--clock virtual --nodes 1,3,20,100,20000"}) {
    const auto runs = bench_runs(fmt::format("sort --size 10007 {}", options));
    EXPECT_EQ(runs.empty(), !world().is_root());
    for (const auto& run : runs)
      EXPECT_EQ(run.summary.text("value"), fmt::format("{:016x}", checksum));
  }
}

TEST(BenchOnRanks, ClaimsSpeedupOnlyWithACoreForEachNode) {
  for (const auto& run : bench_runs("pi --size 1e6 --repeat 3")) {
    const auto nodes = static_cast<int>(run.summary.number("nodes"));
    EXPECT_NEAR(run.summary.number("value"), std::numbers::pi, 1e-12);
    EXPECT_EQ(run.summary.has("speedup"), world().allocation().crowding(nodes) <= 1);
    EXPECT_EQ(run.table("samples").numbers("time_s").size(), 3);
  }
}

TEST(Bench, PiHoldsWithFewerPanelsThanNodes) {
  const auto runs = virtual_bench("pi --size 1,2,3,10 --nodes 7");
  ASSERT_EQ(runs.size(), 4);
  EXPECT_DOUBLE_EQ(runs[0].summary.number("value"), 3.2);
}

}  // namespace gridcube::test
