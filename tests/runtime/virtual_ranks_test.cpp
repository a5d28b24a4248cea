#include "cli/shell.hpp"

namespace gridcube::test {

TEST_F(Shell, AVirtualRunUsesOnlyTheRanksThatHaveACore) {
  const auto ranks_used = [&](const char* environment) {
    return sh(fmt::format("env {} taskset -c $(ps -o psr= $$) mpirun --oversubscribe --bind-to "
                          "none -n 3 gridcube bench "
                          "exchange --nodes 8 --clock virtual --json --force --out r.h5",
                          environment))
        .json()
        .at(0)["ranks"];
  };
  EXPECT_EQ(ranks_used("-u GRIDCUBE_ALL_RANKS"), 1);
  EXPECT_EQ(ranks_used("GRIDCUBE_ALL_RANKS=1"), 3);
}

TEST_F(Hosts, AVirtualRunGivesTheSameEventsAcrossHosts) {
  const Finished run =
      sh(mpirun(5) + "--map-by node " + shell_quote(BUILD_DIR "/tests/gridcube_tests") +
         " --gtest_filter='VirtualEngineOnRanks.*'");
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_THAT(run.out, HasSubstr("GivesTheSameEventsOnAllRanksOrOnlySome"));
}

}  // namespace gridcube::test
