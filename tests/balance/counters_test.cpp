// The summary's counters against the tables, and against what the links must charge.
#include "balance/balance_runs.hpp"
#include "balance/random_scenario.hpp"

namespace gridcube::test {

TEST(Counters, MovesOfTasksThatAreLaterLostStayInTheTable) {
  const auto run =
      runs_with("seed = 1",
                "--grid 1/1/4 --tasks 40 --homes one --policy adaptive --mtbf 100 --mttr 10")
          .at(0);
  EXPECT_GT(run.summary.number("reruns"), 0);
  EXPECT_EQ(run.summary.number("migrations"), 35);
}

TEST(Counters, IdealCountsItsMovesAndPaysNothing) {
  const auto run = runs_with("seed = 1", "--grid 1/1/2 --speed 1 --policy ideal --workload " +
                                             case_file("faults/two-at-home.csv"))
                       .at(0);
  EXPECT_EQ(run.summary.number("migrations"), 1);
  EXPECT_THAT(run.table("tasks").integers("moves"), ElementsAre(0, 1));

  const Record spread = runs_with("seed = 1",
                                  "--grid 2/2/2 --speed 1 --tasks 8 --instructions 10 --bytes 100 "
                                  "--homes root --policy ideal")
                            .at(0)
                            .summary;
  for (const auto& [key, value] : {std::pair{"migrations", 7},
                                   {"internetwork_migrations", 2},
                                   {"intercluster_migrations", 4},
                                   {"intercluster_bytes", 400},
                                   {"comm_cost_s", 0},
                                   {"messages", 0}})
    EXPECT_EQ(spread.number(key), value) << key;
}

// Where bytes are free, each move takes just the latency of its level.
double latency_of_all_moves_s(const Record& run) {
  const double networks = run.number("internetwork_migrations");
  const double clusters = run.number("intercluster_migrations");
  return (run.number("migrations") - networks - clusters) * run.number("network_latency_s") +
         networks * run.number("cluster_latency_s") + clusters * run.number("grid_latency_s");
}

TEST(Counters, AgreeWithTheTablesAndTheLinksUnderEveryPolicy) {
  for (const std::uint64_t seed : test_seeds(120)) {
    balance::Scenario scenario = random_scenario(seed);
    for (Link& link : scenario.grid.links.values) link.bytes_per_s = INFINITY;
    Texts policies{"none", "hierarchical", "adaptive", "central", "stealing"};
    if (seed % 2 == 0) {
      scenario.faults = {};
      policies.emplace_back("ideal");
    }
    for (const std::string& policy : policies) {
      SCOPED_TRACE(fmt::format("GRIDCUBE_SEEDS={}, policy {}", seed, policy));
      const auto run = virtual_run(scenario, policy);
      expect_counters_agree(run);
      EXPECT_NEAR(run.summary.number("comm_cost_s"),
                  policy == "ideal" ? 0 : latency_of_all_moves_s(run.summary), 1e-6);
      if (HasFailure()) return;
    }
  }
}

TEST(Counters, ATaskThatFinishesTwiceIsRecordedOnce) {
  int duplicated = 0;
  for (std::uint64_t seed = 1; seed <= 200; ++seed) {
    const auto run = virtual_run(random_scenario(seed), "stealing");
    if (run.summary.number("duplicates") == 0) continue;
    ++duplicated;
    expect_sound_schedule(run);
  }
  EXPECT_GT(duplicated, 0);
}

TEST(CountersOnRanks, AgreeWithTheTablesThroughFailuresOnBothClocks) {
  const int ranks = world().size();
  const std::string options = fmt::format(
      "--grid 1/{}/1 --tasks {} --homes skewed --time-scale 1000 --policy "
      "none,hierarchical,adaptive,central,stealing",
      ranks, 3 * ranks);
  for (const auto& run :
       runs_with(event("20", "fail", "0/0") + event("200", "join", "0/0"), options, "wall,virtual"))
    EXPECT_EQ(run.summary.number("failures"), 1);
}

}  // namespace gridcube::test
