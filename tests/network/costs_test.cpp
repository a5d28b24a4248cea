// Nodes, ports and processors against closed forms.
#include "cube/bench_runs.hpp"

namespace gridcube::test {

double emulated_s(const std::string& command) {
  return virtual_bench(command).at(0).summary.number("time_s");
}

TEST(Protocol, ALargeMessageFirstTakesARequestAndAnAnswer) {
  const std::string pingpong =
      "pingpong --nodes 2 --latency 1s --bandwidth 1000 --eager 5000 --bytes ";
  EXPECT_EQ(emulated_s(pingpong + "5000"), 1 + 5);
  EXPECT_EQ(emulated_s(pingpong + "6000"), 3 + 6);
  EXPECT_EQ(emulated_s(pingpong + "5000 --overhead 10s --rounds 3"), 10 + 1 + 5 + 10);
}

TEST(Protocol, RequestsAndAnswersDoNotWaitBehindData) {
  EXPECT_EQ(emulated_s("sendrecv --nodes 2 --latency 0 --bandwidth 1MB/s --bytes 100kB --rounds 4"),
            0.1);
}

TEST(NodeCosts, RanksOfOneNodeUseItsMemoryAndNoLink) {
  const std::string one_node =
      " --nodes 1 --node-latency 1s --node-bandwidth 100 --bytes 1000 --latency 99s";
  const auto run = virtual_bench("pingpong --ranks-per-node 2" + one_node).at(0);
  EXPECT_EQ(run.summary.number("time_s"), 1 + 10);
  EXPECT_EQ(run.summary.number("hops") + run.summary.number("network_bytes"), 0);
  // Eight copies at once need 800 B/s.
  EXPECT_EQ(emulated_s("sendrecv --ranks-per-node 8 --memory-bandwidth 1000" + one_node), 1 + 10);
  EXPECT_EQ(emulated_s("sendrecv --ranks-per-node 8 --memory-bandwidth 200" + one_node), 1 + 40);
}

TEST(NodeCosts, RanksShareTheirNodesPort) {
  // Every rank of one node sends to one of the other.
  const std::string complement =
      "traffic --nodes 2 --latency 1s --bandwidth 100 --bytes 100 --ranks-per-node ";
  EXPECT_EQ(emulated_s(complement + "1"), 1 + 1);
  EXPECT_EQ(emulated_s(complement + "16"), 1 + 16);
}

TEST(NodeCosts, ATaperedLeafHasLessBandwidthUp) {
  const auto across_s = [](const std::string& taper) {
    return emulated_s(
        "traffic --nodes 24 --latency 0 --bandwidth 100 --bytes 100 --switching cut-through "
        "--topology fat-tree(nodes_per_switch=12,taper=" +
        taper + ")");
  };
  EXPECT_EQ(across_s("1"), 1);
  EXPECT_EQ(across_s("3"), 3);
}

TEST(CollectiveCosts, EqualTheTextbooksFormulas) {
  // On 16 ranks, with a latency of 1 s and a second for the whole vector or for one block.
  const auto seconds = [](const std::string& call, const std::string& algorithm,
                          const std::string& more = "") {
    return emulated_s(fmt::format(
        "{0} --algorithm {0}={1} --nodes 16 --topology complete --latency 1s --bandwidth 1024 "
        "--bytes 1024{2}",
        call, algorithm, more));
  };
  EXPECT_EQ(seconds("allreduce", "recursive_doubling"), 4 * (1 + 1));
  EXPECT_EQ(seconds("allreduce", "rabenseifner"), 2 * 4 + 2 * 15.0 / 16);
  EXPECT_EQ(seconds("allreduce", "ring"), 2 * 15 * (1 + 1.0 / 16));
  EXPECT_EQ(seconds("allreduce", "recursive_doubling", " --reduce-bandwidth 512"), 4 * (1 + 1 + 2));
  EXPECT_EQ(seconds("allgather", "ring"), 15 * (1 + 1));
  EXPECT_EQ(seconds("allgather", "bruck", " --eager 1MB"), 4 + 15);
  EXPECT_EQ(seconds("alltoall", "pairwise"), 15 * (1 + 1));
  EXPECT_EQ(seconds("alltoall", "linear"), 1 + 1);
  EXPECT_EQ(seconds("bcast", "binomial"), 4 * (1 + 1));
}

TEST(CostsOnRanks, AreTheSameOnAnyNumberOfRealRanks) {
  const std::string command =
      "allreduce,alltoall,bcast --bytes 8,20000 --nodes 13 --ranks-per-node 3 --library "
      "openmpi-4.1,mpich --rounds 2 "
      "--topology fat-tree(nodes_per_switch=4,taper=2) --switching cut-through --node-latency "
      "300ns --node-bandwidth 8GB/s "
      "--memory-bandwidth 10GB/s --overhead 150ns --clock virtual";
  const auto shared = bench_runs(command);
  if (!world().is_root()) return;
  World alone(false);
  const auto on_one = runs_of(cube::subject(), "--program " + command, alone);
  ASSERT_EQ(shared.size(), 12);
  for (std::size_t i = 0; i < shared.size(); ++i) {
    EXPECT_EQ(shared[i].summary["time_s"], on_one[i].summary["time_s"]) << i;
    EXPECT_EQ(shared[i].table("links"), on_one[i].table("links")) << i;
  }
}

TEST(MpiBenchmarksOnRanks, TimeTheRealLibraryAndSaySo) {
  if (world().mpi_library().empty()) GTEST_SKIP() << "needs a launcher";
  const auto runs = bench_runs(
      fmt::format("sendrecv,allreduce --nodes {} --rounds 3 --repeat 1", world().size()));
  for (const auto& run : runs) {
    EXPECT_EQ(run.summary.text("clock") + " " + run.summary.text("links"), "wall real");
    EXPECT_FALSE(run.summary.has("algorithm"));
    EXPECT_EQ(run.summary.number("rounds"), 3);
  }
  EXPECT_EQ(runs.size(), world().is_root() ? 2 : 0);
  EXPECT_THAT(error_of([] { bench_runs("allreduce --library mpich"); }),
              HasSubstr("the real library makes this call"));
}

}  // namespace gridcube::test
