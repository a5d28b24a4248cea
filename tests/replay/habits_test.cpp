// What real programs do beside sending and receiving. A hop of 100 kB takes 0.1 s.
#include "cli/shell.hpp"

namespace gridcube::test {

class Habits : public Shell {
 protected:
  Finished record(int ranks, const std::string& mode, const std::string& file = "app.h5") const {
    Finished run = sh(fmt::format(
        "mpirun --oversubscribe --bind-to none -n {} gridcube record --force --out {} -- " BUILD_DIR
        "/tests/mpi_habits {}",
        ranks, file, mode));
    EXPECT_EQ(run.status, 0) << run.err;
    return run;
  }
  nlohmann::json replay(const std::string& arguments = "app.h5 --bandwidth 1MB/s") const {
    const auto runs =
        sh("gridcube replay --json --no-tolerance --force --out r.h5 " + arguments).json();
    EXPECT_EQ(runs.size(), 1);
    return runs.at(0);
  }
  nlohmann::json replay_of(int ranks, const std::string& mode) const {
    record(ranks, mode);
    return replay();
  }

  // On a free network. A busy machine may need more than three recordings, so this takes up to
  // nine to come within `tolerance` of `expected`.
  double merged_efficiency(int ranks, const std::string& mode, double expected,
                           double tolerance) const {
    double efficiency = 0;
    for (int count = 1; count <= 9 && std::abs(efficiency - expected) > tolerance; ++count) {
      record(ranks, mode, fmt::format("{}-{}.h5", mode.substr(0, 4), count));
      if (count < 3) continue;
      const auto run = replay(mode.substr(0, 4) + "-?.h5 --latency 0 --bandwidth 1e18");
      efficiency = run["mean_compute_s"].get<double>() / run["time_s"].get<double>();
    }
    return efficiency;
  }
};

TEST_F(Habits, MergedRepeatsOfABalancedProgramAreBalanced) {
  EXPECT_GT(merged_efficiency(64, "last-is-slow 0", 1, 0.05), 0.95);
  const auto single = replay("last-1.h5 --latency 0 --bandwidth 1e18");
  EXPECT_GT(single["jitter_s"], single["mean_waiting_s"].get<double>() / 2);
  EXPECT_GT(merged_efficiency(16, "wildcards 0", 1, 0.05), 0.95);
}

TEST_F(Habits, MergingKeepsATrueImbalance) {
  const double expected = (1 + 0.2 / 16) / 1.2;
  for (const char* mode : {"last-is-slow 0.2", "each-is-slow-in-turn 0.2"})
    EXPECT_NEAR(merged_efficiency(16, mode, expected, 0.03), expected, 0.03) << mode;
}

TEST_F(Habits, MergingKeepsAllOfTasksThatAreDealtOut) {
  for (const char* file : {"a.h5", "b.h5", "c.h5"}) record(4, "deal-tasks", file);
  const auto run = replay("a.h5 b.h5 c.h5");
  EXPECT_EQ(run["recordings"], 3);
  EXPECT_NEAR(run["mean_compute_s"], 0.3 / 4, 0.003);
  EXPECT_EQ(sh("gridcube replay a.h5 b.h5 --merge none --json").json().size(), 2);
  EXPECT_THAT(sh("cp a.h5 d.h5; gridcube replay a.h5 d.h5").err, HasSubstr("the same recording"));
}

TEST_F(Habits, WorkBetweenPollsCounts) {
  for (const char* mode : {"work-between-polls 750", "work-between-polls 100"}) {
    const double own_s = std::stod(record(1, mode).out);
    EXPECT_NEAR(replay()["time_s"], own_s, 0.25 * own_s) << mode;
  }
}

TEST_F(Habits, SleepChildrenAndFilesAreCopiedAndReported) {
  for (const auto& [mode, least_s] : {std::pair{"sleep", 1.0}, {"child", 0.5}}) {
    record(2, mode);
    const auto run = replay("app.h5 --speed 100");
    EXPECT_GE(run["time_s"], 0.99 * least_s) << mode;
    EXPECT_NEAR(run["unmodelled_s"], run["time_s"], 0.01) << mode;
    EXPECT_THAT(run["caveats"], HasSubstr("copied and not predicted"));
  }
  const double own_s = std::stod(record(1, "plain-file").out);
  EXPECT_GT(replay()["file_io_s"], own_s / 2);
}

TEST_F(Habits, WaitingIsNotWorkHoweverItIsDone) {
  for (const char* mode : {"wait-in-test", "wait-and-yield", "wait-and-sleep", "wait-in-get-status",
                           "wait-in-detach"}) {
    const auto run = replay_of(2, mode);
    EXPECT_NEAR(run["mean_compute_s"], 0.2, 0.02) << mode;
    EXPECT_NEAR(run["time_s"], 0.3 + 0.1 + 0.1, 0.02) << mode;
  }
  const auto run = replay_of(2, "wait-in-window");
  EXPECT_NEAR(run["mean_compute_s"], 0.2, 0.02);
  EXPECT_NEAR(run["time_s"], 0.4, 0.02);
}

TEST_F(Habits, TransfersBetweenFencesCrossTheNetworkAndOthersAreRefused) {
  const auto run = replay_of(2, "fences");
  EXPECT_NEAR(run["time_s"], 0.3, 0.01);
  EXPECT_EQ(run["network_bytes"], 300'000);
  const std::string why = "the program used MPI_Put outside fences on rank 0";
  EXPECT_THAT(record(2, "put-under-lock").err, HasSubstr("will be refused: " + why));
  EXPECT_THAT(sh("gridcube replay app.h5").err, HasSubstr(why));
}

TEST_F(Habits, WaitingForALateRankIsNoPartOfACheckpointsTime) {
  const auto run = replay_of(4, "checkpoint");
  EXPECT_GT(run["file_io_s"], 0);
  EXPECT_NEAR(run["mean_compute_s"], 0.3 / 4, 0.01);
  EXPECT_GT(run["mean_waiting_s"], 0.3 * 3 / 4 - 0.01);
}

TEST_F(Habits, PersistentAndNeighbourhoodCollectivesSendTheirMessages) {
  EXPECT_EQ(replay_of(4, "persistent-allreduce")["network_bytes"], 20 * 4 * 2 * 4);
  EXPECT_EQ(replay_of(4, "persistent-neighbours")["network_bytes"], 20 * 6 * 100'000);
  record(4, "graph-neighbours");
  const auto run = replay("app.h5 --bandwidth 1MB/s --topology ring");
  EXPECT_EQ(run["network_bytes"], (1 + 2 + 3 + 4) * 100'000);
  EXPECT_NEAR(run["time_s"], 0.4, 0.01);
}

TEST_F(Habits, AFreedReceiveStillTakesItsMessage) {
  EXPECT_NEAR(replay_of(2, "free-a-receive")["time_s"], 0.1, 0.01);
}

TEST_F(Habits, ThreadsMaySendAndReceiveAtOnce) {
  const auto run = replay_of(2, "threads");
  EXPECT_EQ(run["point_to_point_bytes"], 200'000);
  EXPECT_GE(run["mean_compute_s"], 0.1);
  EXPECT_THAT(run["caveats"], HasSubstr("Several threads called MPI"));
}

TEST_F(Habits, OpenMpThreadsThatShareCoresCountAsIfEachHadOne) {
  const Finished recorded =
      sh("OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive taskset -c $(ps -o psr= $$) gridcube record "
         "--out app.h5 -- " BUILD_DIR "/tests/mpi_habits open-mp 4");
  ASSERT_EQ(recorded.status, 0) << recorded.err;
  const auto run = replay();
  EXPECT_NEAR(run["time_s"], 0.2, 0.03);
  EXPECT_THAT(run["caveats"], HasSubstr("not what it would take with a core for each"));
}

TEST_F(Habits, StartUpIsLeftOutByMarksByTheLoopOrByARunOfNoSteps) {
  EXPECT_NEAR(replay_of(2, "marked-phases 20")["time_s"], 0.1, 0.01);
  record(2, "phases 20");
  record(2, "phases 0", "none.h5");
  EXPECT_NEAR(replay("app.h5")["time_s"], 0.6, 0.02);
  EXPECT_NEAR(replay("app.h5 --region loop")["time_s"], 0.1, 0.01);
  EXPECT_NEAR(replay("app.h5 --startup none.h5")["time_s"], 0.1, 0.01);

  folder.write("s.toml",
               "record = '" BUILD_DIR "/tests/mpi_habits phases 20'\nstartup = '" BUILD_DIR
               "/tests/mpi_habits phases 0'\nranks = [1, 2]\nrepeat = 2");
  const auto runs =
      sh("gridcube study s.toml --out out >&2 && gridcube export out --format json").json();
  ASSERT_EQ(runs.size(), 2);
  for (const auto& run : runs) EXPECT_NEAR(run["time_s"], 0.1, 0.01);
  EXPECT_THAT(folder.read("out/report.html"), HasSubstr("the run of no steps"));
}

TEST_F(Habits, GroupsByNodeAreSaidToBeTheRecordingMachines) {
  EXPECT_THAT(replay_of(2, "group-by-node")["caveats"], HasSubstr("the recording machine's"));
}

TEST_F(Habits, TwoProgramsUnderOneRecordAreRefused) {
  const std::string program = BUILD_DIR "/tests/mpi_habits phases 0";
  const Finished run = sh(fmt::format("gridcube record --out app.h5 -- sh -c '{0}; {0}'", program));
  EXPECT_THAT(run.err, HasSubstr("more than one MPI program"));
  EXPECT_THAT(folder.files(), testing::IsEmpty());
}

TEST_F(Habits, RecordingNeedsNoNameForTheJob) {
  const Finished run =
      sh("mpirun -n 2 bash -c 'PMIX=$PMIX_NAMESPACE; unset PMIX_NAMESPACE; exec gridcube record -- "
         "env PMIX_NAMESPACE=$PMIX " BUILD_DIR "/tests/mpi_habits fences'");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(folder.files(), ElementsAre(testing::StartsWith("record-")));
}

TEST_F(Slurm, RecordingWorksUnderSrun) {
  const auto run =
      in_cluster(fmt::format("{} -N2 -n4 gridcube record --out app.h5 -- " BUILD_DIR
                             "/tests/mpi_habits graph-neighbours && gridcube replay app.h5 --json",
                             srun()))
          .json();
  EXPECT_EQ(run.at(0)["network_bytes"], 1'000'000);
}

}  // namespace gridcube::test
