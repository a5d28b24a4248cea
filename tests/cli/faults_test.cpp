#include "cli/shell.hpp"

namespace gridcube::test {

std::string failing_grid(const char* options) {
  return fmt::format("gridcube balance {} --json {}",
                     shell_quote(SOURCE_DIR "/examples/failing-grid.toml"), options);
}

TEST_F(Shell, RealRanksSurviveFailuresOfTheRootAndAThirdOfThePes) {
  const auto runs = sh("mpirun --oversubscribe -n 32 " + failing_grid("--time-scale 600")).json();
  ASSERT_EQ(runs.size(), 3);
  for (const auto& run : runs) {
    EXPECT_EQ(run["completed"], 900);
    EXPECT_EQ(run["failures"], 11);
    // Tasks that only wait for their homes need no managers.
    EXPECT_GE(run["takeovers"], run["policy"] == "none" ? 0 : 4);
    EXPECT_GT(run["reruns"], 0);
  }
  EXPECT_EQ(runs[0]["policy"], "none");
  EXPECT_EQ(runs[0]["migrations"], 0);
}

TEST_F(Hosts, AHostThatIsCutOffRejoinsAndNothingIsRecordedTwice) {
  if (sh("mpirun --version | grep -q ' 4[.]'").status != 0)
    GTEST_SKIP() << "Open MPI 5 ends a job in which a connection cannot be made";
  // The result file's draft appears as the run is about to start.
  const auto runs =
      sh(mpirun(32) + "--map-by ppr:8:node " +
         failing_grid("--time-scale 90 --policy adaptive --out r.h5") +
         " & until compgen -G '.gridcube-*' >/dev/null; do sleep 0.05; done; sleep 3\n"
         "local-hosts exec hosts head ip link set dev host3 down; sleep 2\n"
         "local-hosts exec hosts head ip link set dev host3 up; wait $!")
          .json();
  EXPECT_EQ(runs.at(0)["completed"], 900);
  // The table has a row for each task whatever happens. Had a second completion been counted as
  // another task's, the run would have ended with a row that names no PE and took no time.
  EXPECT_GT(runs.at(0)["duplicates"], 0);
  EXPECT_EQ(
      sh("gridcube export r.h5 --table tasks | awk -F, 'NR > 1 && $8 >= 0 && $7 > $6' | wc -l").out,
      "900\n");
  // PEs 20 to 23 are on that host, and the link is back after 450 scenario seconds.
  EXPECT_NE(
      sh("gridcube export r.h5 --table tasks | awk -F, '$6 > 600 && $8 >= 20 && $8 < 24'").out, "");
}

}  // namespace gridcube::test
