#include "cli/shell.hpp"

namespace gridcube::test {

std::string plugin(const char* name) {
  return " --plugin " + shell_quote(fmt::format(BUILD_DIR "/examples/{}.so", name));
}

TEST_F(Shell, OwnProgramRunsOnOwnTopologyOnBothClocks) {
  const auto runs =
      sh("mpirun --oversubscribe -n 3 gridcube bench darts --size 1e5 --nodes 3 --topology star "
         "--clock wall,virtual --json" +
         plugin("darts") + plugin("star"))
          .json();
  ASSERT_EQ(runs.size(), 2);
  EXPECT_NEAR(runs[0]["value"], 3.14, 0.02);
  EXPECT_EQ(runs[0]["value"], runs[1]["value"]);
}

TEST_F(Shell, OwnTopologyGetsMetricsFromItsRoutes) {
  const auto star = sh("gridcube topology star --nodes 9 --json" + plugin("star")).json().at(0);
  EXPECT_EQ(star["degree"], 8);
  EXPECT_EQ(star["diameter"], 2);
  EXPECT_EQ(star["links"], 8);
  EXPECT_DOUBLE_EQ(star["mean_distance"], (16 + 2 * 56) / 72.0);
  EXPECT_EQ(star["symmetric"], false);
}

TEST_F(Shell, OwnPolicyIsComparedWithBuiltInOnesOnBothClocks) {
  const auto runs = sh("mpirun --oversubscribe -n 6 gridcube balance --grid 1/2/3 --tasks 300 "
                       "--load 0.7 --homes one --time-scale 10000 "
                       "--policy none,two-choices,adaptive --clock wall,virtual --json" +
                       plugin("two_choices"))
                        .json();
  ASSERT_EQ(runs.size(), 6);
  for (const int own : {1, 4}) {
    EXPECT_EQ(runs[own]["completed"], 300);
    EXPECT_GT(runs[own]["gain_percent"], 50);
  }
}

TEST_F(Shell, LibraryExampleTakesAThousandHops) {
  EXPECT_THAT(
      sh("mpirun --oversubscribe -n 3 " + shell_quote(BUILD_DIR "/examples/token_ring")).out,
      AllOf(HasSubstr("met 3 nodes"), HasSubstr("met 1000 nodes"),
            HasSubstr("emulated: 1004000 ns")));
}

}  // namespace gridcube::test
