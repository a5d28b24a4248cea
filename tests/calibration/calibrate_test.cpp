// `calibrate` and `validate` as users run them, on times from closed forms and from real machines.
#include <regex>

#include "cli/shell.hpp"

namespace gridcube::test {

class Calibrating : public Shell {
 protected:
  static constexpr double latency_s = 20e-6;
  static constexpr double bytes_per_s = 1e8;

  static double message_s(double bytes) { return latency_s + bytes / bytes_per_s; }

  // IMB's table of a collective, from 8 B to 1 MiB.
  void write_table(const std::string& file, std::string_view call, int ranks,
                   const std::function<double(double bytes)>& seconds) const {
    std::string text = fmt::format(
        "# Benchmarking {}\n# #processes = {}\n#bytes #repetitions t_min[usec] t_max[usec] "
        "t_avg[usec]\n",
        call, ranks);
    for (int bytes = 8; bytes <= 1 << 20; bytes *= 2)
      text += fmt::format("{0} 100 {1:.2f} {1:.2f} {1:.2f}\n", bytes, seconds(bytes) * 1e6);
    folder.write(file, text + "# All processes entering MPI_Finalize\n");
  }

  void SetUp() override {
    std::string latencies = "# OSU MPI Latency Test v5.6.3\n# Size Latency (us)\n";
    for (int bytes = 8; bytes <= 1 << 20; bytes *= 2)
      latencies += fmt::format("{} {:.2f}\n", bytes, message_s(bytes) * 1e6);
    folder.write("latency.txt", latencies);
    for (const int ranks : {2, 16}) {
      write_table(fmt::format("ring-{}.txt", ranks), "Allgather", ranks,
                  [&](double bytes) { return (ranks - 1) * message_s(bytes); });
    }
  }

  nlohmann::json calibrate(const std::string& options) const {
    return sh("gridcube calibrate --json --force --out m.toml --ranks-per-node 1 " + options)
        .json()
        .at(0);
  }
};

TEST_F(Calibrating, TwoNodesGiveTheLinkAndPredictARingOfSixteen) {
  const auto fit =
      calibrate("--from latency.txt ring-2.txt --eager 1GB --algorithm allgather=ring");
  EXPECT_NEAR(fit["latency_s"], latency_s, 0.1 * latency_s);
  EXPECT_NEAR(fit["bandwidth_bytes_per_s"], bytes_per_s, 0.03 * bytes_per_s);
  EXPECT_THAT(fit["undetermined"], AllOf(HasSubstr("node.latency"), HasSubstr("alltoall")));
  EXPECT_TRUE(fit.at("node_latency_s").is_null());

  const auto score = sh("gridcube validate m.toml ring-16.txt --json --out v.h5").json().at(0);
  EXPECT_EQ(std::tuple(score["points"], score["beyond_points"], score["extrapolation"]),
            std::tuple(18, 18, 8));
  EXPECT_LT(score["p90_factor"], 1.05);
  EXPECT_THAT(folder.read("v.svg"), HasSubstr("<svg"));
  EXPECT_EQ(sh("gridcube report v.h5 --out page.html").status, 0);
  EXPECT_THAT(folder.read("page.html"), HasSubstr("at the median"));
}

TEST_F(Calibrating, TheSameFilesGiveTheSameMachine) {
  calibrate("--from latency.txt ring-2.txt");
  const std::string first = folder.read("m.toml");
  calibrate("--from ring-2.txt latency.txt");
  EXPECT_EQ(folder.read("m.toml"), first);
}

TEST_F(Calibrating, TheScoreIsOfTheFactorsEitherWay) {
  folder.write("m.toml",
               fmt::format("link = {{latency = {}, bandwidth = {}}}\n"
                           "network = {{topology = 'complete'}}\n"
                           "library = {{name = 'hypercube', algorithm = 'allgather=ring'}}",
                           latency_s, bytes_per_s));
  write_table("off.txt", "Allgather", 4, [](double bytes) {
    return 3 * message_s(bytes) * (bytes == 8 ? 2 : bytes == 16 ? 0.25 : 1);
  });
  const auto score = sh("gridcube validate m.toml off.txt --bytes 8,16,32 --json").json().at(0);
  EXPECT_EQ(score["points"], 3);
  EXPECT_NEAR(score["median_factor"], 2, 0.01);
  EXPECT_NEAR(score["p90_factor"], 2 + 0.8 * (4 - 2), 0.01);
}

TEST_F(Calibrating, AShortBudgetLeavesOutTheLargestCollectivesAndSaysSo) {
  write_table("huge.txt", "Alltoall", 100'000, [](double bytes) { return 1e5 * message_s(bytes); });
  const auto fit = calibrate("--from latency.txt huge.txt");
  EXPECT_EQ(fit["points"], 18);
  EXPECT_THAT(fit["notes"], HasSubstr("left out 18 of the 36 times"));
  EXPECT_THAT(fit["calibration"], HasSubstr("on 2 nodes"));
}

TEST_F(Calibrating, ANetworkBenchmarkSaysNothingOfTheProcessor) {
  calibrate("--from latency.txt");
  EXPECT_THAT(sh("gridcube bench pi --nodes 4 --clock virtual --machine m.toml").out,
              AllOf(HasSubstr("2 times as far"), HasSubstr("speed was not measured")));
}

TEST_F(Calibrating, BadInputIsOneErrorAndWritesNothing) {
  folder.write("notes.txt", "The run was cancelled.\n");
  for (const auto& [command, message] :
       {std::pair{"calibrate --from notes.txt --out m.toml", "notes.txt"},
        {"calibrate --from missing.txt --out m.toml", "missing.txt"},
        {"calibrate --from ring-16.txt --out m.toml", "--ranks-per-node"},
        {"calibrate --from latency.txt --topology mobius --out m.toml", "mobius"},
        {"calibrate --from latency.txt --budget 1us --out m.toml", "--budget"},
        {"calibrate --out m.toml", "mpirun"},
        {"validate cirus latency.txt --out m.h5", "cirrus"},
        {"validate cirrus --out m.h5", "IMB or OSU"},
        {"validate cirrus latency.txt --bytes 7 --out m.h5", "--bytes"}}) {
    const Texts before = folder.files();
    const Finished run = sh(std::string("gridcube ") + command);
    EXPECT_EQ(std::tuple(run.status, run.messages()), std::tuple(2, 1)) << command;
    EXPECT_THAT(run.err, HasSubstr(message)) << command;
    EXPECT_EQ(folder.files(), before) << command;
  }
}

TEST_F(Shell, ACalibratedMachineGivesTheSameBitsOnSeveralRanks) {
  for (const std::string work : {"alltoall --bytes 8,512,32KiB", "stencil --size 1e6"}) {
    const auto times_on = [&](int ranks) {
      Numbers times;
      for (const auto& run :
           sh(fmt::format("GRIDCUBE_ALL_RANKS=1 mpirun --oversubscribe -n {} gridcube bench {} "
                          "--machine cirrus --nodes 12 --ranks-per-node 4 --clock virtual --json",
                          ranks, work))
               .json()) {
        EXPECT_EQ(run["ranks"], ranks);
        times.push_back(run["time_s"]);
      }
      return times;
    };
    EXPECT_EQ(times_on(3), times_on(1)) << work;
  }
}

TEST_F(Hosts, CalibrationFindsTheRateOfASlowedLink) {
  if (Site::here().cores.size() < 2) GTEST_SKIP() << "calibration needs two cores";
  const auto run =
      sh("for host in host1 host2; do local-hosts exec hosts $host tc qdisc add dev eth0 root tbf "
         "rate 100mbit burst 16k latency 200ms; done\n" +
         mpirun(2) +
         "--map-by node gridcube calibrate --budget 15s --out m.toml >&2 && "
         "gridcube bench pingpong --bytes 1e7 --nodes 2 --machine m.toml --clock virtual --json")
          .json()
          .at(0);
  // Ethernet's, IP's and TCP's headers take 66 of each 1,514 bytes.
  constexpr double expected_s = 1e7 / (100e6 / 8 * 1448 / 1514);
  EXPECT_NEAR(run["time_s"], expected_s, 0.25 * expected_s);
}

class RealMachines : public Shell {
 protected:
  void SetUp() override { SKIP_WITHOUT(data_file("machines")); }

  // The numbers that `pattern` catches in the output of that section of scripts/benchmark.
  Numbers figures_of(const std::string& section, const std::string& pattern) const {
    const Finished run =
        sh(fmt::format("GRIDCUBE_DATA={}/.. GRIDCUBE_PROGRAM=gridcube /usr/bin/python3 -B {} {}",
                       shell_quote(std::filesystem::absolute(data_file("machines")).string()),
                       shell_quote(SOURCE_DIR "/benchmarks/compare.py"), section));
    std::smatch found;
    EXPECT_TRUE(std::regex_search(run.out, found, std::regex(pattern))) << run.out << run.err;
    Numbers figures;
    for (std::size_t group = 1; group < found.size(); ++group)
      figures.push_back(std::stod(found[group]));
    return figures;
  }
};

TEST_F(RealMachines, TwoNodesPredictThirtyTwo) {
  EXPECT_THAT(
      figures_of("score", R"(machines: (\d+) points, median (\S+), 90th percentile (\S+);)"),
      ElementsAre(198, testing::Le(1.15), testing::Le(1.8)));
}

TEST_F(RealMachines, OneAlgorithmsTimesChooseAmongTheOthers) {
  EXPECT_THAT(figures_of("algorithm-choice", R"(all: (\d+) of (\d+))"),
              ElementsAre(testing::Ge(0.8 * 208), 208));
}

TEST_F(RealMachines, EachShippedMachineStillFitsItsMeasurements) {
  for (const std::string name : {"archer2", "athena", "cirrus", "fulhame"}) {
    const auto score = sh(fmt::format("gridcube validate {0} {1}/{0}/IMB_All*_2nodes_* --json",
                                      name, shell_quote(data_file("machines"))))
                           .json()
                           .at(0);
    EXPECT_LT(score["p90_factor"], 1.1) << name;
    EXPECT_THAT(score["calibration"], HasSubstr("Andy Turner"));
  }
}

}  // namespace gridcube::test
