// The network model against its formulas, and the hypercube paper's conclusions.
#include "cube/bench_runs.hpp"
#include "gridcube/platform/platform_reader.hpp"

namespace gridcube::test {

Numbers figures(const std::string& command, std::string_view key) {
  Numbers values;
  for (const Run& run : virtual_bench(command)) values.push_back(run.summary.number(key));
  return values;
}

MATCHER(Falls, "") {
  return arg.size() > 1 && std::ranges::adjacent_find(arg, std::less_equal{}) == arg.end();
}

TEST(Links, UncontendedTimesEqualTheFormulas) {
  // Every complement route has 6 hops, and no two share a link.
  EXPECT_THAT(figures("traffic --nodes 64 --bytes 100 --latency 2s --bandwidth 20 --delay 1,10 "
                      "--switching store-and-forward,cut-through",
                      "time_s"),
              ElementsAre(6 * (2 + 5), 6 * 2 + 5, 10 * 6 * (2 + 5), 10 * (6 * 2 + 5)));
}

TEST(Links, CarryOneMessageAtATime) {
  // On a line of 5 nodes the last link carries 4 messages back to back.
  EXPECT_THAT(figures("traffic --pattern all-to-one --topology mesh2d --nodes 5 --bytes 100 "
                      "--latency 0 --bandwidth 100",
                      "time_s"),
              ElementsAre(4));
}

TEST(Links, BusiestCarriesTheKnownLoad) {
  const std::string patterns =
      "traffic --bytes 8 --pattern complement,shift,bit-reversal,all-to-one,all-to-all";
  EXPECT_THAT(figures(patterns + " --nodes 128", "max_link_messages"),
              ElementsAre(1, 1, 4, 64, 64));
  EXPECT_THAT(figures(patterns + ",transpose --nodes 256", "max_link_messages"),
              ElementsAre(1, 1, 8, 128, 128, 8));
}

TEST(LinksOnRanks, HoldRealMessagesBackByTheModel) {
  const auto runs = bench_runs(fmt::format(
      "traffic --pattern all-to-one --nodes {} --bytes 1kB --latency 1ms --bandwidth 1MB/s "
      "--delay 2 --repeat 1 --clock virtual,wall",
      world().size()));
  if (!world().is_root()) return;
  EXPECT_GE(runs.at(1).summary.number("time_s"), runs.at(0).summary.number("time_s"));
  EXPECT_EQ(runs.at(1).table("links"), runs.at(0).table("links"));
}

TEST(Exchange, GivesThePlainMpiProgramsChecksum) {
  EXPECT_EQ(virtual_bench("exchange --nodes 1024").at(0).summary.text("value"), "900046d23631206e");
}

TEST(StencilOnRanks, ShrinksByTheClosedFormOnBothClocks) {
  for (const auto& run : bench_runs("stencil --size 400 --rounds 7 --clock wall --repeat 1")) {
    EXPECT_NEAR(run.summary.number("value"), std::pow(std::cos(M_PI / 21), 7), 1e-12);
  }
  for (const double value : figures("stencil --size 400 --rounds 7 --nodes 6,13,400", "value")) {
    EXPECT_NEAR(value, std::pow(std::cos(M_PI / 21), 7), 1e-12);
  }
}

TEST(Stencil, WeakScalingLosesOnlyItsMessages) {
  EXPECT_THAT(figures("stencil --size 1e4 --scaling weak --nodes 12 --delay 0", "efficiency"),
              ElementsAre(1));
}

TEST(Amdahl, FollowsItsLawWhenMessagesAreFree) {
  EXPECT_NEAR(figures("amdahl --size 1e6 --serial 0.1 --nodes 20 --delay 0", "speedup").at(0),
              20 / (1 + 19 * 0.1), 1e-3);
  EXPECT_NEAR(
      figures("amdahl --size 1e6 --serial 0 --imbalance 0.25 --nodes 20 --delay 0", "efficiency")
          .at(0),
      0.8, 1e-3);
}

TEST(Conclusions, LargerProblemsScaleFurther) {
  EXPECT_THAT(figures("pi --nodes 100 --size 1e7,1e6,1e5", "efficiency"), Falls());
  EXPECT_THAT(figures("pi --nodes 20000 --size 1e8,1e7,1e6", "efficiency"), Falls());
  EXPECT_THAT(figures("sort --nodes 20 --size 1e6,1e4,1e3", "efficiency"), Falls());
}

TEST(Conclusions, FasterNodesAndMoreNodesAreLessEfficient) {
  EXPECT_THAT(figures("pi --nodes 100 --size 1e6 --speed 1e7,1e8,1e9", "efficiency"), Falls());
  EXPECT_THAT(figures("sort --nodes 1,4,20,100 --size 1e5", "efficiency"), Falls());
}

TEST(Conclusions, SerialShareUnevenLoadDelayAndDiameterScaleWorse) {
  EXPECT_THAT(figures("amdahl --nodes 64 --size 1e6 --serial 0,0.01,0.1", "speedup"), Falls());
  EXPECT_THAT(figures("amdahl --nodes 64 --size 1e6 --imbalance 0,0.2,0.8", "speedup"), Falls());
  EXPECT_THAT(figures("sort --nodes 100 --size 1e5 --delay 1,10,100", "speedup"), Falls());
  EXPECT_THAT(figures("pi --nodes 256 --size 1e6 --topology hypercube,mesh2d,ring", "speedup"),
              Falls());
}

TEST(Calibration, InterpolatesInTheLogarithmAndSurvivesItsFile) {
  const Scratch scratch;
  const Platform written{.link = {Duration{700}, 3e9},
                         .rates = {{"pi", {{100, 1, 2e9}, {10'000, 1, 4e9}, {100, 2, 1e9}}}}};
  const auto file = scratch.write("m.toml", to_toml(written)).string();
  EXPECT_THAT(figures("pi --size 1000 --nodes 1,8 --machine " + file, "speed_per_s"),
              ElementsAre(testing::DoubleEq(3e9), 1e9));
}

}  // namespace gridcube::test
