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

TEST_F(Shell, FullSharedLinksGiveTheSameRunOnAnyNumberOfRanks) {
  for (const char* machine :
       {"--grid 2/2/3", "--grid 1/2/6",
        "--topology 'fat-tree(nodes_per_switch=3, taper=3)' --nodes 9 --ranks-per-node 2 "
        "--bandwidth 20MB/s --memory-bandwidth 1GB/s"}) {
    std::vector<nlohmann::json> expected;
    for (const int ranks : {1, 2, 5}) {
      auto runs = sh(fmt::format("mpirun --oversubscribe -n {} gridcube balance {} --clock virtual "
                                 "--tasks 60 --homes skewed --bytes 200MB --mtbf 900 --mttr 50 "
                                 "--policy hierarchical,adaptive,central,stealing --json",
                                 ranks, machine))
                      .json();
      EXPECT_EQ(runs.at(0)["ranks"], ranks);
      for (auto& run : runs) run["ranks"] = run["wall_s"] = run["oversubscribed"] = nullptr;
      if (ranks == 1) expected = runs;
      EXPECT_EQ(runs, expected) << machine << " on " << ranks << " ranks";
    }
  }
}

TEST_F(Shell, RealRanksShareAWayOut) {
  // The root sends three tasks to the other cluster, and each holds the way out for 10 s.
  const auto runs =
      sh("mpirun --oversubscribe -n 6 gridcube balance --grid 2/3/1 --speed 1 "
         "--tasks 6 --instructions 1 --homes root --bytes 2MB --grid-bandwidth 200kB/s "
         "--cluster-bandwidth inf --cluster-latency 0 --grid-latency 0.5 "
         "--policy none --time-scale 50 --clock wall,virtual --json")
          .json();
  ASSERT_EQ(runs.size(), 2);
  for (const auto& run : runs) {
    EXPECT_EQ(run["intercluster_migrations"], 3);
    EXPECT_GT(run["makespan_s"], 31);
  }
  EXPECT_NEAR(runs[1]["comm_cost_s"], 10.5 + 20.5 + 30.5, 1e-9);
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
