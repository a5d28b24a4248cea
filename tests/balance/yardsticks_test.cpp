// What the docs claim of each policy, on seeds that were not used for tuning.
#include "balance/balance_runs.hpp"
#include "gridcube/balance/paper.hpp"

namespace gridcube::test {

TEST(Paper, HierarchicalIsNearThePaperAndAdaptiveNearIdeal) {
  for (const std::string order : {"fifo", "shortest"}) {
    const auto all = runs_of(balance::paper_subject(), "--seed 201..208 --order " + order);
    ASSERT_EQ(all.size(), 9 * 32);
    for (auto first = all.begin(); first != all.end(); first += 32) {
      const std::vector column(first, first + 32);
      SCOPED_TRACE(order + ": " + to_json(first->summary));
      EXPECT_GT(mean_of(column, "adaptive", "gain_percent"),
                mean_of(column, "ideal", "gain_percent") - 2);
      if (order == "shortest" || first->summary.number("pes") == 200) continue;
      EXPECT_GT(mean_of(column, "hierarchical", "gain_percent"),
                first->summary.number("paper_gain_percent") - 4);
    }
  }
}

void expect_adaptive_wins(const std::string& scenario) {
  SCOPED_TRACE(scenario);
  const auto runs =
      virtual_balance(scenario + " --seed 201..202 --policy ideal,hierarchical,stealing,adaptive");
  const auto excess = [&](const char* policy) {
    return mean_of(runs, policy, "mean_response_s") - mean_of(runs, "ideal", "mean_response_s");
  };
  EXPECT_LE(excess("adaptive"), excess("hierarchical") / 2);
  EXPECT_LE(excess("adaptive"), excess("stealing"));
  EXPECT_LE(mean_of(runs, "adaptive", "intercluster_bytes"),
            mean_of(runs, "stealing", "intercluster_bytes") / 2);

  const auto misled = virtual_balance(
      scenario + " --seed 201..202 --estimate-error 3 --policy hierarchical,adaptive");
  EXPECT_LT(mean_of(misled, "adaptive", "mean_response_s"),
            mean_of(misled, "hierarchical", "mean_response_s"));
}

TEST(Adaptive, WinsOnParetoSizesWithSkewedHomes) {
  expect_adaptive_wins("--tasks 10000 --instructions pareto(10, 1.5) --homes skewed --load 0.9");
}

TEST(Adaptive, WinsOnTheLcgTraceAndOnGrid5000) {
  const std::string trace = data_file("LCG-2005.swf.gz");
  SKIP_WITHOUT(trace);
  for (const char* load : {"0.7", "0.9"})
    expect_adaptive_wins(fmt::format("--workload {} --limit 10000 --load {}", trace, load));
  expect_adaptive_wins(fmt::format("--platform {} --tasks 10000 --load 0.8", data_file("g5k.xml")));
}

TEST(Adaptive, LeavesTasksWhoseBytesCostMoreThanTheyWouldSave) {
  const auto runs = virtual_balance(
      "--grid 2/1/4 --tasks 40 --homes one --bytes 20GB --network-bandwidth inf --policy adaptive");
  EXPECT_EQ(runs.at(0).summary.number("intercluster_migrations"), 0);
  EXPECT_LT(runs.at(0).summary.number("messages"), 2000);
}

TEST(Scenario, UnevenTreesTakeSpeedsByCluster) {
  const Scratch scratch;
  const auto file = scratch.write("s.toml",
                                  "[grid]\nspeed = 7\n[[grid.cluster]]\nnetworks = [1, 2]\nspeed = "
                                  "[1, 2, 3]\n[[grid.cluster]]\nnetworks = [2]");
  const Table pes = virtual_balance("--scenario " + file.string()).at(0).table("pes");
  EXPECT_THAT(pes.numbers("speed"), ElementsAre(1, 2, 3, 7, 7));
  EXPECT_THAT(pes.integers("network"), ElementsAre(0, 1, 1, 2, 2));
}

TEST(Adaptive, DoesNotQueueMoreOnALinkThanItCouldRunAtHome) {
  // Each task is 80 s on the link between clusters, and 34 s of work.
  const auto runs = runs_of(
      balance::subject(),
      "--clock virtual --tasks 6000 --homes one --load 2 --bytes 1GB --policy none,adaptive");
  EXPECT_GT(runs.at(1).summary.number("gain_percent"), 80);
}

}  // namespace gridcube::test
