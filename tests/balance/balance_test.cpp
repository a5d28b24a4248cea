#include "balance/balance_runs.hpp"

namespace gridcube::test {

TEST(Balance, NoneAndIdealGiveTheKnownAnswers) {
  for (const auto& [name, none, ideal] : {std::tuple{"tiny", 8.75, 4.0},
                                          {"skewed-16", 1402.431552, 36.435536},
                                          {"fitted-250", 189.438916, 151.992774}}) {
    const auto runs =
        virtual_balance(fmt::format("--scenario {}.toml --policy none,ideal", case_file(name)));
    EXPECT_NEAR(mean_of(runs, "none", "mean_response_s"), none, 1e-6) << name;
    EXPECT_NEAR(mean_of(runs, "ideal", "mean_response_s"), ideal, 1e-6) << name;
    EXPECT_NEAR(mean_of(runs, "ideal", "gain_percent"), 100 * (1 - ideal / none), 1e-4) << name;
  }
}

TEST(Balance, OnePeIsAnMM1Queue) {
  const auto runs = virtual_balance(
      "--grid 1/1/1 --speed 1 --tasks 2e5 --instructions exponential(1) --load 0.5 --policy none");
  EXPECT_NEAR(runs.at(0).summary.number("mean_response_s"), 1 / (1 - 0.5), 0.05);
}

TEST(Balance, PriorityComesBeforeTheOrder) {
  const Scratch scratch;
  const auto file = scratch.write("t.csv", "instructions,priority,pe\n3,0,0\n1,0,0\n5,1,0\n");
  const auto runs = virtual_balance(fmt::format(
      "--grid 1/1/1 --speed 1 --workload {} --policy none --order fifo,shortest", file.string()));
  EXPECT_THAT(runs.at(0).table("tasks").numbers("finish_s"), ElementsAre(8, 9, 5));
  EXPECT_THAT(runs.at(1).table("tasks").numbers("finish_s"), ElementsAre(9, 6, 5));
}

TEST(Balance, TasksWithNoHomeGoToTheLeastLoadedAndPayForTheirBytes) {
  const auto runs = virtual_balance(
      "--grid 2/1/1 --speed 1 --tasks 2 --instructions 10 --homes root --bytes 100 "
      "--grid-latency 1s --grid-bandwidth 50 --policy none");
  EXPECT_THAT(runs.at(0).table("tasks").numbers("finish_s"), ElementsAre(10, 13));
  EXPECT_EQ(runs.at(0).summary.number("comm_cost_s"), 3);
}

TEST(Hierarchical, SpreadsOnePesWorkThroughAllThreeLevels) {
  const auto run =
      virtual_balance(
          "--grid 2/2/4 --speed 1 --tasks 1600 --instructions 1 --homes one --policy hierarchical")
          .at(0);
  expect_sound_schedule(run);
  EXPECT_LT(run.summary.number("makespan_s"), 110);
  for (const char* key : {"cluster_escalations", "grid_escalations", "internetwork_migrations",
                          "intercluster_migrations"}) {
    EXPECT_GT(run.summary.number(key), 0) << key;
  }
}

TEST(Hierarchical, WorkStaysLocalUntilEnoughMembersAreOverloaded) {
  const std::string crowded = "--grid 2/2/4 --tasks 400 --homes one --policy hierarchical ";
  const Record by_network = virtual_balance(crowded + "--net-max 5 --clu-max 3").at(0).summary;
  EXPECT_GT(by_network.number("migrations"), 0);
  EXPECT_EQ(
      by_network.number("internetwork_migrations") + by_network.number("intercluster_migrations"),
      0);
  const Record by_cluster = virtual_balance(crowded + "--clu-max 3").at(0).summary;
  EXPECT_GT(by_cluster.number("internetwork_migrations"), 0);
  EXPECT_EQ(by_cluster.number("intercluster_migrations"), 0);
}

TEST(Hierarchical, ReportsFollowTheWorkAndNotTheLengthOfTheRun) {
  const auto runs = virtual_balance("--grid 2/2/4 --tasks 100 --load 1e-4 --policy hierarchical");
  EXPECT_GT(runs.at(0).summary.number("makespan_s") / runs.at(0).summary.number("period_s"), 1e5);
  EXPECT_LE(runs.at(0).summary.number("reports"), 100 * 2 * 3);
}

TEST(Hierarchical, DefaultsSuitTasksOfMillisecondsAndOfDays) {
  for (const char* size : {"0.005", "5", "200000"}) {
    const auto runs = virtual_balance(
        fmt::format("--grid 2/2/4 --instructions exponential({}) --load 0.7 --homes skewed", size));
    EXPECT_GT(mean_of(runs, "hierarchical", "gain_percent"), 80) << size;
  }
}

TEST(Central, EqualPesAreAnMMcQueue) {
  const auto runs = virtual_balance(
      "--grid 1/1/2 --speed 1 --tasks 2e5 --instructions exponential(1) --load 0.6 --policy "
      "central");
  EXPECT_NEAR(runs.at(0).summary.number("mean_response_s"), 1 / (1 - 0.6 * 0.6), 0.03);
}

TEST(Stealing, TakesHalfTheQueue) {
  const auto runs = virtual_balance(
      "--grid 1/1/2 --speed 1 --tasks 9 --instructions 10 --homes one --policy stealing");
  EXPECT_THAT(runs.at(0).table("tasks").integers("pe"), ElementsAre(0, 0, 0, 0, 0, 1, 1, 1, 1));
}

TEST(BalanceOnRanks, RealRanksFinishEveryTaskOnceAndMoveWork) {
  const int ranks = world().size();
  const std::string grid = ranks % 4 == 0 ? fmt::format("2/2/{}", ranks / 4) : "hosts";
  const auto runs = balance_runs(fmt::format(
      "--grid {} --tasks {} --homes one --bytes 20kB --time-scale 5000 --work sleep,cpu "
      "--policy none,hierarchical,adaptive,central,stealing",
      grid, 8 * ranks));
  EXPECT_EQ(runs.size(), world().is_root() ? 10 : 0);
  for (const auto& run : runs) {
    expect_sound_schedule(run);
    expect_counters_agree(run);
    EXPECT_EQ(run.summary.number("migrations") > 0,
              ranks > 1 && run.summary.text("policy") != "none");
    EXPECT_GT(run.summary.number("distortion_percent"), 0);
  }
}

}  // namespace gridcube::test
