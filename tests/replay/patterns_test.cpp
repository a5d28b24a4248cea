// Real MPI programs, recorded and replayed, against closed forms. A hop of 100 kB takes 0.1 s.
#include "cli/shell.hpp"

namespace gridcube::test {

class Patterns : public Shell {
 protected:
  void record(int ranks, const std::string& mode) const {
    const Finished run = sh(fmt::format(
        "mpirun --oversubscribe --mca mpi_yield_when_idle 1 -n {} gridcube record --force "
        "--out app.h5 -- " BUILD_DIR "/tests/mpi_patterns {}",
        ranks, mode));
    ASSERT_EQ(run.status, 0) << run.err;
  }
  nlohmann::json replay(const std::string& options = "") const {
    return sh("gridcube replay app.h5 --json --no-tolerance --force --out r.h5 " + options)
        .json()
        .at(0);
  }
  nlohmann::json on_slow_links(int ranks, const std::string& mode,
                               const std::string& options = "") const {
    record(ranks, mode);
    return replay("--bandwidth 1MB/s " + options);
  }

  // So fast that only the messages take time.
  static constexpr auto without_work = " --speed 1e12";
};

TEST_F(Patterns, LateReceivesAndProbesCostWhatTheyShould) {
  EXPECT_NEAR(on_slow_links(2, "late-receives")["time_s"], 2.2, 0.03);
  EXPECT_NEAR(on_slow_links(8, "far-send")["time_s"], 0.8, 0.03);
  EXPECT_NEAR(on_slow_links(2, "late-broadcast")["time_s"], 0.6, 0.03);
  EXPECT_NEAR(on_slow_links(2, "probes")["time_s"], 1.0, 0.03);
  const auto to_itself = on_slow_links(2, "self", without_work);
  EXPECT_EQ(std::tuple(to_itself["time_s"], to_itself["hops"]), std::tuple(0, 0));
}

TEST_F(Patterns, ALargeAllreduceTakesAsLongAsRabenseifnersAlgorithm) {
  const double by_hand_s = on_slow_links(16, "rabenseifner", without_work)["time_s"];
  EXPECT_NEAR(by_hand_s, 2 * 8.388608 * 15 / 16, 1e-3);
  EXPECT_EQ(on_slow_links(16, "allreduce", without_work)["time_s"], by_hand_s);
}

TEST_F(Patterns, AnAlltoallvSendsNoEmptyBlocksUnderOpenMpi5) {
  EXPECT_EQ(on_slow_links(8, "sparse-alltoallv", "--library openmpi-5")["messages"], 8);
  EXPECT_EQ(replay("--library hypercube")["messages"], 8 * 7);
}

TEST_F(Patterns, TestsDuringAComputationDoNotEndItsOverlap) {
  EXPECT_NEAR(on_slow_links(2, "overlap")["time_s"], 0.1, 0.02);
  EXPECT_NEAR(on_slow_links(2, "overlap-testall")["time_s"], 0.1, 0.02);
}

TEST_F(Patterns, ANodeProgramAndItsRecordingGetTheSameTime) {
  const std::string cluster =
      " --ranks-per-node 2 --topology 'fat-tree(nodes_per_switch=2,taper=2)' --switching "
      "cut-through --overhead 150ns "
      "--node-latency 300ns --node-bandwidth 8GB/s --reduce-bandwidth 5GB/s --library ";
  const auto expect_same = [&](const std::string& bench, const std::string& machine) {
    const auto emulated =
        sh(fmt::format("gridcube bench {} --clock virtual --json --force --out b.h5 {}", bench,
                       machine))
            .json()
            .at(0);
    const auto replayed = replay(machine + without_work);
    EXPECT_EQ(replayed["time_s"], emulated["time_s"]) << bench << machine;
    EXPECT_EQ(replayed["network_bytes"], emulated["network_bytes"]) << bench << machine;
  };
  for (const char* call : {"bcast", "reduce", "allreduce", "allgather", "alltoall"}) {
    for (const int bytes : {8, 300'000}) {
      record(6, fmt::format("collective {} {}", call, bytes));
      for (const char* library : {"openmpi-4.1", "mpich"})
        expect_same(fmt::format("{} --bytes {} --nodes 3", call, bytes), cluster + library);
      for (const std::string calibrated : {"archer2", "cirrus"})
        expect_same(fmt::format("{} --bytes {} --nodes 3", call, bytes),
                    "--ranks-per-node 2 --machine " + calibrated);
    }
  }
  record(8, "exchange 3 1024");
  expect_same("exchange --rounds 3 --nodes 8", "");
  expect_same("exchange --rounds 3 --nodes 4", cluster + "openmpi-4.1");
  record(8, "exchange 3 100000");
  expect_same("exchange --rounds 3 --bytes 1e5 --nodes 8", "--library openmpi-4.1");
  expect_same("exchange --rounds 3 --bytes 1e5 --nodes 4", cluster + "openmpi-4.1");
}

}  // namespace gridcube::test
