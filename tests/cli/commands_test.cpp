#include "cli/manual.hpp"
#include "cli/shell.hpp"

namespace gridcube::test {

TEST_F(Shell, RouteTakesBinaryAddresses) {
  EXPECT_EQ(sh("gridcube route --nodes 16 0b0110 0b1101 --json").json().at(0)["path"],
            (Integers{6, 7, 5, 13}));
  EXPECT_THAT(sh("gridcube route 6 13").out, HasSubstr("0111 (7) -> 0101 (5): bit 1"));
}

TEST_F(Shell, JsonHasEveryPromisedKey) {
  const auto expect_keys = [&](const std::string& command, const std::string& keys) {
    const auto run = sh(command + " --clock virtual --json").json().at(0);
    for (const auto key : split(keys, ' ')) EXPECT_TRUE(run.contains(key)) << key;
    for (const auto key : split("clock ranks hosts oversubscribed seed wall_s", ' '))
      EXPECT_TRUE(run.contains(key)) << key;
  };
  expect_keys("gridcube balance",
              "policy pes tasks skipped completed reruns mean_response_s p99_response_s makespan_s "
              "utilization "
              "gain_percent reports migrations intercluster_bytes comm_cost_s cluster_escalations "
              "grid_escalations "
              "work time_scale estimate_error");
  expect_keys("gridcube bench pi --size 100",
              "program topology nodes size delay time_s speedup efficiency karp_flatt messages "
              "hops max_link_messages value");
}

TEST_F(Shell, ResultOpensInH5dumpExportsAndRepeats) {
  ASSERT_EQ(sh(fmt::format("gridcube balance {} --clock virtual --policy none --out r.h5",
                           case_file("tiny.toml")))
                .status,
            0);
  EXPECT_THAT(sh("h5dump -d /runs/0/tasks/finish_s r.h5").out,
              AllOf(HasSubstr("8, 10, 16, 4"), HasSubstr("\"s\"")));
  EXPECT_THAT(sh("h5dump -a /runs/0/command_line r.h5").out, HasSubstr("--policy none"));
  EXPECT_THAT(sh("gridcube export r.h5 --table tasks --format csv").out,
              AllOf(HasSubstr("id,submit_s,start_s,finish_s,pe,moves"),
                    HasSubstr("r.h5,0,virtual,2,1,10,16,0,0")));
}

TEST_F(Shell, TablesSayWhatWasReal) {
  EXPECT_THAT(
      sh("gridcube balance --clock virtual --seed 1..3").out,
      AllOf(HasSubstr("emulated"), HasSubstr("fitted"), HasSubstr("±"), HasSubstr("50 us")));
  EXPECT_THAT(
      sh("mpirun --oversubscribe --bind-to none -n 2 taskset -c 0 gridcube bench pi --size 1e5")
          .out,
      AllOf(HasSubstr("Wall clock"), HasSubstr("no speedup is claimed"),
            HasSubstr("--clock virtual")));
}

TEST_F(Shell, VirtualRunsGiveTheSameBitsOnAnyNumberOfRanks) {
  const std::string balance =
      "balance --grid 3/2/4 --tasks 600 --load 0.9 --homes skewed,root --policy "
      "none,hierarchical,adaptive,central,stealing";
  for (const auto& [command, tables] :
       {std::pair{balance + ",ideal", "tasks pes loads"},
        {balance + " --mtbf 500 --mttr 100", "tasks pes loads events"},
        {"bench traffic --pattern random,all-to-all --rounds 3 --nodes 60 --topology "
         "hypercube,fat-tree,torus2d --switching cut-through",
         "samples links"},
        {"bench sort,stencil --size 1e4 --nodes 37 --speed 'uniform(1e8, 1e9)'",
         "samples links"}}) {
    std::vector<nlohmann::json> expected_runs;
    std::string expected_tables;
    for (const int ranks : {1, 2, 5}) {
      auto runs = sh(fmt::format("mpirun --oversubscribe -n {} gridcube {} --clock virtual --json "
                                 "--out r.h5 --force",
                                 ranks, command))
                      .json();
      EXPECT_EQ(runs.at(0)["ranks"], ranks);
      for (auto& run : runs) run["ranks"] = run["wall_s"] = run["oversubscribed"] = nullptr;
      const std::string exported =
          sh(fmt::format("for table in {}; do gridcube export r.h5 --table $table; done", tables))
              .out;
      if (ranks == 1) std::tie(expected_runs, expected_tables) = std::tie(runs, exported);
      EXPECT_EQ(runs, expected_runs) << ranks << " ranks";
      EXPECT_TRUE(exported == expected_tables && exported.size() > 1000)
          << ranks << " ranks: " << command;
    }
  }
}

TEST_F(Shell, CalibrationWritesAMachineThatVirtualRunsRead) {
  if (Site::here().cores.size() < 2) GTEST_SKIP() << "calibration needs two cores";
  ASSERT_EQ(sh(console_of("docs/calibration")).status, 0);
  const auto run =
      sh("gridcube bench stencil --nodes 4 --clock virtual --machine machine.toml --json")
          .json()
          .at(0);
  EXPECT_THAT(
      folder.read("machine.toml"),
      HasSubstr(fmt::format("latency = \"{:.0f}ns\"", run["latency_s"].get<double>() * 1e9)));
  EXPECT_EQ(std::tuple(run["processes"], run["calibrated_nodes"]), std::tuple(8, 1));
  EXPECT_NE(run["speed_per_s"], 1e9);
}

void expect_balancing_wins(const std::vector<nlohmann::json>& runs, int tasks) {
  ASSERT_EQ(runs.size(), 2);
  for (const auto& run : runs) EXPECT_EQ(run["completed"], tasks);
  EXPECT_GT(runs[1]["gain_percent"], 30);
  EXPECT_GT(runs[1]["internetwork_migrations"], 0);
}

TEST_F(Shell, BalancesTheLcgTraceOnSixteenRanks) {
  const std::string trace = data_file("LCG-2005.swf.gz");
  SKIP_WITHOUT(trace);
  const auto runs =
      sh(fmt::format("mpirun --oversubscribe -n 16 gridcube balance --grid 2/2/4 --workload {} "
                     "--limit 5000 --load 0.9 --json",
                     trace))
          .json();
  expect_balancing_wins(runs, 5000);
  EXPECT_GT(runs.at(1)["intercluster_migrations"], 0);
}

TEST_F(Hosts, EachHostIsANetwork) {
  const auto runs = sh(mpirun(10) +
                       "--map-by node gridcube balance --grid hosts --tasks 200 --homes one "
                       "--time-scale 3000 --json")
                        .json();
  expect_balancing_wins(runs, 200);
  EXPECT_EQ(runs.at(0)["hosts"], 4);
  EXPECT_EQ(runs.at(0)["grid"], "1/4/2-3");
}

TEST_F(Hosts, ClocksThatDifferAreAligned) {
  if (sh("unshare --time --fork true").status != 0)
    GTEST_SKIP() << "this kernel has no time namespaces";
  folder.write("skewed",
               "exec unshare --time --fork --monotonic $((OMPI_COMM_WORLD_RANK * 1000)) \"$@\"");
  const auto runs =
      sh(mpirun(3) + "--map-by node sh skewed gridcube bench pi --size 1e5 --nodes 3 --json")
          .json();
  EXPECT_LT(runs.at(0)["time_s"], 100);
}

}  // namespace gridcube::test
