// Recordings written event by event, against closed forms.
#include "cli/shell.hpp"
#include "replay/written_recordings.hpp"

namespace gridcube::test {

class Anchored : public Shell {
 protected:
  // Each rank works, and then rank 0 sends 100 kB to rank 1: at 1 MB/s, the work and 0.1 s.
  void write_recording(const std::string& name, int ranks, double work_s) const {
    std::vector all(ranks, Events{work(work_s)});
    all[0].push_back(send_to(1, 100'000));
    all[1].push_back(receive_from(0));
    write_events(folder.path() / name, all);
  }

  void SetUp() override {
    write_recording("2.h5", 2, 1);
    write_recording("4.h5", 4, 0.5);
  }

  static std::string replay_line(const std::string& options) {
    const bool has_bandwidth = options.find("--bandwidth") != std::string::npos;
    return fmt::format("gridcube replay --latency 0 --no-tolerance --force --out r.h5 {} {}",
                       has_bandwidth ? "" : "--bandwidth 1MB/s", options);
  }
  std::vector<nlohmann::json> replays(const std::string& options) const {
    return sh(replay_line(options + " --json")).json();
  }
  std::vector<nlohmann::json> study_runs(const std::string& text) const {
    folder.write("s.toml", text);
    return sh("gridcube study s.toml --out out >&2 && gridcube export out/points --format json")
        .json();
  }
};

TEST_F(Anchored, OneMeasuredRunScalesTheComputeOfOtherRankCounts) {
  const auto runs = replays("4.h5 2.h5 --anchor 2=3100ms");
  ASSERT_EQ(runs.size(), 2);
  EXPECT_NEAR(runs[0]["time_s"], 3 * 0.5 + 0.1, 1e-5);
  EXPECT_NEAR(runs[0]["compute_scale"], 3, 1e-5);
  EXPECT_NEAR(runs[1]["time_s"], 3.1, 1e-5);
  EXPECT_EQ(runs[0]["compute"], "anchored");
  EXPECT_EQ(std::tuple(runs[0]["fitted"], runs[1]["fitted"]), std::tuple(false, true));
  EXPECT_THAT(
      sh(replay_line("4.h5 2.h5 --anchor 2=3.1")).out,
      AllOf(HasSubstr("not a prediction"), HasSubstr(" predicted "), HasSubstr("for 2.h5")));

  const auto together =
      sh("mpirun --oversubscribe -n 2 " + replay_line("4.h5 2.h5 --anchor 2=3.1 --json")).json();
  EXPECT_EQ(together.at(0)["time_s"], runs[0]["time_s"]);
}

TEST_F(Anchored, WithoutAnAnchorComputeIsTheRecordingMachines) {
  const auto run = replays("2.h5 --speed 4").at(0);
  EXPECT_EQ(std::tuple(run["compute"], run["compute_scale"], run["fitted"], run["time_s"]),
            std::tuple("recorded", 0.25, false, 0.35));
  EXPECT_THAT(sh(replay_line("2.h5")).out, HasSubstr("Compute is the recording machine's"));
}

TEST_F(Anchored, WorkThatHidesBehindATransferIsFoundPastTheBend) {
  // The time is the longer of 0.1 s and the work.
  const auto after = [](Event start) { return Events{start, work(1e-3), wait_for(1), work(1e-6)}; };
  write_events(folder.path() / "hidden.h5",
               {after(send_to(1, 100'000, 1)), after(receive_from(0, 1))});
  EXPECT_NEAR(replays("hidden.h5 --anchor 2=0.2002").at(0)["compute_scale"], 200, 1e-3);
  EXPECT_NEAR(replays("hidden.h5 --anchor 2=0.10005").at(0)["compute_scale"], 50, 0.2);
}

TEST_F(Anchored, ASweepIsAnchoredAtItsFirstPointOrWhereTheUserSays) {
  const std::string sweep = "2.h5 --anchor 2=3.1 --bandwidth 1MB/s,100kB/s";
  const auto runs = replays(sweep);
  EXPECT_NEAR(runs.at(1)["time_s"], 3 + 1, 1e-5);
  EXPECT_EQ(std::tuple(runs[0]["fitted"], runs[1]["fitted"]), std::tuple(true, false));
  EXPECT_THAT(sh(replay_line(sweep)).out,
              AllOf(HasSubstr("with bandwidth 1MB/s"), HasSubstr("first point")));
  const auto named = replays(sweep + " --anchor-on bandwidth=1e5");
  EXPECT_NEAR(named.at(0)["time_s"], 2.1 + 0.1, 1e-5);
  EXPECT_EQ(named.at(1)["fitted"], true);
}

TEST_F(Anchored, TheFingerprintHasTheAnchorAndItsRecording) {
  const auto fingerprint = [&](const std::string& options) {
    return replays("4.h5 " + options).at(0)["fingerprint"];
  };
  const auto first = fingerprint("2.h5 --anchor 2=3");
  std::filesystem::copy(folder.path() / "2.h5", folder.path() / "a \"copy\".h5");
  EXPECT_EQ(fingerprint("'a \"copy\".h5' --anchor 2=3000ms"), first);
  EXPECT_EQ(fingerprint("--anchor 2=3 --anchor-on recording=2.h5"), first);
  EXPECT_NE(fingerprint("2.h5 --anchor 2=4"), first);
  EXPECT_NE(fingerprint("2.h5 --anchor 2=3 --anchor-on latency=1ms"), first);
  write_recording("2.h5", 2, 2);
  EXPECT_NE(fingerprint("2.h5 --anchor 2=3"), first);
}

TEST_F(Anchored, AnAnchorThatCannotHoldIsRefused) {
  write_recording("idle.h5", 2, 0);
  for (const auto& [options, message] : {std::pair{"2.h5 4.h5 --anchor 8=1", "have 2, 4"},
                                         {"4.h5 --anchor 2=1", "have 4"},
                                         {"2.h5 --anchor 2=50ms", "100 ms"},
                                         {"idle.h5 --anchor 2=1", "no compute to scale"},
                                         {"2.h5 --anchor 2=1 --speed 2", "--speed"},
                                         {"2.h5 --anchor 2", "RANKS=SECONDS"},
                                         {"2.h5 --anchor 2=0", "--anchor"},
                                         {"2.h5 --anchor 2=1 --anchor-on latncy=1", "latency"},
                                         {"2.h5 --anchor-on latency=1", "no --anchor"}}) {
    const Finished run = sh(replay_line(options));
    EXPECT_EQ(run.status, 2) << options;
    EXPECT_THAT(run.err, HasSubstr(message));
  }
}

TEST_F(Anchored, AStudyOfFilesSharesOneAnchorAndFollowsItsMachine) {
  const auto time_on_slow = [&](const char* first_bandwidth) {
    folder.write("first.toml", fmt::format("[link]\nbandwidth = '{}'", first_bandwidth));
    folder.write("slow.toml", "[link]\nbandwidth = '100kB/s'");
    for (const auto& run :
         study_runs("run = 'replay'\nrecording = ['4.h5', '2.h5']\nanchor = '2=3.1s'\n"
                    "machine = ['first.toml', 'slow.toml']\nlatency = 0")) {
      if (run["processes"] == 4 && run["bandwidth_bytes_per_s"] == 1e5)
        return run["time_s"].get<double>();
    }
    return 0.0;
  };
  EXPECT_NEAR(time_on_slow("1MB/s"), 3 * 0.5 + 1, 1e-5);
  EXPECT_NEAR(time_on_slow("200kB/s"), 2.6 * 0.5 + 1, 1e-5);
}

TEST_F(Anchored, AStudyThatRecordsFitsOnceAndResumes) {
  const std::string text =
      fmt::format("record = \"{} even 2\"\nranks = [2, 3]\ntopology = ['ring', 'fat-tree']\n",
                  shell_quote(BUILD_DIR "/tests/mpi_tour"));
  const auto runs = study_runs(text + "anchor = '3=10s'");
  ASSERT_EQ(runs.size(), 4);
  for (const auto& run : runs) {
    EXPECT_EQ(run["compute_scale"], runs[0]["compute_scale"]);
    EXPECT_EQ(run["fitted"] == 1, run["processes"] == 3 && run["topology"] == "ring");
    if (run["fitted"] == 0) continue;
    EXPECT_NEAR(run["time_s"], 10, 1e-4);
  }
  EXPECT_THAT(folder.read("out/report.html"),
              AllOf(HasSubstr("on 3 ranks, against 2"), HasSubstr("not a prediction")));
  EXPECT_EQ(study_runs(text + "anchor = '3=10s'"), runs);
  folder.write("s.toml", text + "anchor = '8=10s'");
  EXPECT_THAT(sh("gridcube study s.toml --out out").err, HasSubstr("recordings have 2, 3"));
}

TEST_F(Slurm, AnAnchorIsRecordedInItsOwnJobBeforeTheOthers) {
  folder.write("s.toml", fmt::format("record = \"{} even 2\"\nranks = [1, 2]\nanchor = '2=10s'",
                                     shell_quote(BUILD_DIR "/tests/mpi_tour")));
  const auto runs =
      in_cluster(
          "gridcube study s.toml --slurm --out out >&2 && "
          "squeue --noheader --name gridcube-anchored-1x1-0 --format %E >waits_for && "
          "drain && gridcube export out/points --format json")
          .json();
  EXPECT_THAT(folder.read("waits_for"), HasSubstr("afterany"));
  ASSERT_EQ(runs.size(), 2);
  EXPECT_EQ(runs[0]["compute_scale"], runs[1]["compute_scale"]);
}

}  // namespace gridcube::test
