// Caches, ports, shapers, slowdowns and shared memory against closed forms.
#include <random>

#include "cube/bench_runs.hpp"
#include "gridcube/platform/platform_reader.hpp"
#include "network/memory_bus.hpp"

namespace gridcube::test {

using namespace std::chrono_literals;

class OnMachine : public testing::Test {
 protected:
  std::string file_of(std::string_view machine) const {
    return scratch_.write("machine.toml", machine).string();
  }
  Record summary_on(std::string_view machine, const std::string& command) const {
    return virtual_bench(command + " --machine " + file_of(machine)).at(0).summary;
  }
  double time_on(std::string_view machine, const std::string& command) const {
    return summary_on(machine, command).number("time_s");
  }

 private:
  Scratch scratch_;
};

constexpr std::string_view switched =
    "link = {latency = '1s', bandwidth = 100}\n"
    "network = {topology = 'fat-tree(nodes_per_switch=2)', switching = 'cut-through'}\n";

TEST_F(OnMachine, APortAddsItsLatencyOnceAndItsGapToEveryMessage) {
  const std::string machine = std::string(switched) + "port = {latency = '10s', gap = '3s'}";
  EXPECT_EQ(time_on(machine, "pingpong --bytes 100 --nodes 2"), 10 + 2 + 3 + 1);
  EXPECT_EQ(time_on(machine, "pingpong --bytes 100 --nodes 4"), 10 + 4 + 3 + 1);
  EXPECT_EQ(time_on(machine, "traffic --bytes 100 --nodes 2 --ranks-per-node 8"), 12 + 8 * (3 + 1));
  EXPECT_EQ(time_on(machine, "pingpong --bytes 100 --nodes 2 --eager 10"), 3 * 12 + 3 + 1);
  EXPECT_EQ(time_on(machine, "pingpong --bytes 100 --nodes 2 --delay 0"), 0);
}

TEST_F(OnMachine, AShapedLinkSavesUpCreditWhileItIsIdle) {
  // Each direction rests while the other sends, and then passes 200 B at once.
  constexpr std::string_view machine = "link = {latency = 0, bandwidth = 100, burst = 200}";
  EXPECT_EQ(time_on(machine, "pingpong --bytes 1000 --nodes 2 --rounds 5"), (10 + 9 * 8) / 10.0);
  EXPECT_EQ(time_on(machine, "sendrecv --bytes 1000 --nodes 2 --rounds 5"), 10);
}

TEST_F(OnMachine, OnlyWhatMissesTheCachesWaitsForMemory) {
  constexpr std::string_view machine =
      "node = {cores = 4, memory_bandwidth = 100, cache = 2000, cache_bandwidth = 1000}";
  // A send and its receive touch twice its size, and at the cache's size half of that misses.
  EXPECT_NEAR(time_on(machine, "sendrecv --nodes 1 --bytes 1000"), 4 * (5 + 0.5), 0.01);
  EXPECT_NEAR(time_on(machine, "sendrecv --nodes 1 --bytes 2000"), 4 * (20 * 16 + 2) / 17.0, 0.01);
}

TEST_F(OnMachine, WhatMissesTheCachesHasASlowdownOfItsOwn) {
  constexpr std::string_view machine =
      "node = {cores = 4, memory_bandwidth = 100, cache = 2000, cache_bandwidth = 1000}\n"
      "slowdown = [{call = 'send', sizes = [[1000, 7, 1, 2]]}]";
  EXPECT_NEAR(time_on(machine, "sendrecv --nodes 1 --bytes 1000"), 4 * (2 * 5 + 7 * 0.5), 0.01);
}

TEST_F(OnMachine, LinksBetweenSwitchesHaveTheirWidth) {
  for (const std::string shape : {"hypercube(", "dragonfly(switches_per_group=2,"}) {
    const std::string complement =
        "traffic --nodes 16 --bytes 100 --latency 0 --topology " + shape + "nodes_per_switch=8";
    EXPECT_EQ(time_on(switched, complement + ")"), 8) << shape;
    EXPECT_NEAR(time_on(switched, complement + ",link_width=4)"), 2, 0.76) << shape;
  }
}

constexpr std::string_view slowed_machine = R"(
node = {cores = 2, latency = "1s", bandwidth = 1024}
link = {latency = "10s", bandwidth = 1024}
network = {topology = "complete"}
library = {name = "mpich", eager = "1MiB"}
rule = [{collective = "allgather", from = 0, algorithm = "recursive_doubling"},
        {collective = "allgather", from = 1024, algorithm = "ring"}]
slowdown = [{call = "send", sizes = [[1023, 2, 3, 1], [4095, 4, 5, 1]]},
            {call = "allgather", algorithm = "ring", sizes = [[2048, 1, 0.5, 1]]}]
)";

TEST_F(OnMachine, ASlowdownMultipliesAllOfAMessagesCosts) {
  EXPECT_EQ(time_on(slowed_machine, "pingpong --nodes 1 --bytes 0"), 2 * 1);
  EXPECT_EQ(time_on(slowed_machine, "pingpong --nodes 2 --bytes 8192"), 5 * (10 + 8));
  EXPECT_NEAR(time_on(slowed_machine, "pingpong --nodes 2 --bytes 2047"), 4 * (10 + 2), 0.01);
}

TEST_F(OnMachine, FoundRulesPickTheAlgorithmUnlessAnOptionDoes) {
  const auto algorithm = [&](const std::string& options) {
    return summary_on(slowed_machine, "allgather --ranks-per-node 1 " + options).text("algorithm");
  };
  EXPECT_EQ(algorithm("--nodes 8 --bytes 1023"), "recursive_doubling");
  EXPECT_EQ(algorithm("--nodes 8 --bytes 1024"), "ring");
  EXPECT_EQ(algorithm("--nodes 8 --bytes 1024 --algorithm allgather=bruck"), "bruck");
  EXPECT_EQ(algorithm("--nodes 8 --bytes 1024 --library mpich"), "recursive_doubling");
}

TEST_F(OnMachine, ACollectivesSlowdownIsThatOfFullNodes) {
  const auto ring_s = [&](int cores, int ranks_per_node) {
    return time_on(
        fmt::format(
            "node = {{cores = {}}}\nlink = {{latency = '8s'}}\n"
            "slowdown = [{{call = 'allgather', algorithm = 'ring', sizes = [[0, 1, 3, 1]]}}]",
            cores),
        fmt::format("allgather --algorithm allgather=ring --bytes 1 --nodes 2 --ranks-per-node {}",
                    ranks_per_node));
  };
  EXPECT_NEAR(ring_s(1, 1), 3 * 8, 1e-6);
  EXPECT_NEAR(ring_s(5, 1), 8, 1e-6);
  // With two ranks on each node, a block crosses the link twice.
  EXPECT_NEAR(ring_s(2, 2), 2 * 3 * 8, 1e-6);
  EXPECT_NEAR(ring_s(5, 2), 2 * 1.5 * 8, 1e-6);
}

TEST_F(OnMachine, AQuickerMessageDoesNotOvertakeASlowerOne) {
  const Platform platform =
      read_platform(Settings{}.set(machine_parameter::machine, file_of(slowed_machine)));
  const auto topology = platform.topology.make(2);
  std::vector<int> order;
  cube::execute(world(), {platform, *topology, Clock::virtual_time, 4, 2},
                [&](cube::Node& node) -> cube::Program {
                  for (NodeId to = 1; node.id() == 0 && to < 3; ++to) {
                    node.send_as(to, 1, 4096);
                    node.send_as(to, 2, 4);
                  }
                  for (int got = 0; (node.id() == 1 || node.id() == 2) && got < 2; ++got)
                    order.push_back(co_await node.recv<int>(0));
                });
  EXPECT_THAT(order, ElementsAre(1, 2, 1, 2));
}

TEST_F(OnMachine, EveryPredictionSaysWhatItsMachineWasCalibratedOn) {
  constexpr std::string_view machine =
      "calibration = {source = 'a test', nodes = 2, ranks = 2, bytes = 1000}";
  const Record far = summary_on(machine, "barrier --nodes 64");
  EXPECT_EQ(far.number("extrapolation"), 32);
  EXPECT_THAT(far.text("calibration"), AllOf(HasSubstr("2 nodes"), HasSubstr("a test"),
                                             HasSubstr("32 times"), Not(HasSubstr("Options"))));
  EXPECT_THAT(summary_on(machine, "barrier --nodes 2 --latency 0").text("calibration"),
              HasSubstr("Options have changed it"));
  EXPECT_THAT(summary_on(machine, "barrier --nodes 2 --ranks-per-node 4").text("calibration"),
              HasSubstr("each node was 1, and here is 4"));
  EXPECT_THAT(summary_on(switched, "barrier --nodes 2").text("calibration"),
              HasSubstr("not calibrated"));
  for (const std::string name : {"infiniband", "Ethernet"}) {
    const Record typical = virtual_bench("barrier --nodes 2 --machine " + name).at(0).summary;
    EXPECT_THAT(typical.text("calibration"), HasSubstr("not measured"));
    EXPECT_FALSE(typical.has("extrapolation"));
  }
  EXPECT_THAT(error_of([] { virtual_bench("barrier --machine cirus"); }), HasSubstr("cirrus"));
}

TEST_F(OnMachine, ABadCurveOrRuleIsRefusedWithItsLine) {
  for (const std::string wrong :
       {"slowdown = [{call = 'send', sizes = []}]",
        "slowdown = [{call = 'send', sizes = [8, 1, 1]}]",
        "slowdown = [{call = 'send', sizes = [[8, 0, 1, 1]]}]",
        "slowdown = [{call = 'send', sizes = [[8, 1, 1, 1], [8, 1, 1, 1]]}]",
        "slowdown = [{call = 'bcast', algorithm = 'ring', sizes = [[8, 1, 1, 1]]}]",
        "rule = [{collective = 'gossip', from = 0, algorithm = 'ring'}]"}) {
    EXPECT_THAT(error_of([&] { time_on("\n" + wrong, "barrier --nodes 2"); }),
                HasSubstr("machine.toml:2"))
        << wrong;
  }
}

TEST_F(OnMachine, ComputationsOfOneNodeShareItsMemory) {
  const auto sweep_s = [&](const std::string& ranks) {
    return time_on("node = {speed = 400, memory_bandwidth = 3200}\nlink = {latency = 0}",
                   "stencil --scaling weak --size 10000 --rounds 1 --no-baseline true " + ranks);
  };
  // A block is 100 s of operations, and 25 s of the whole memory. Its edges take a few more.
  EXPECT_NEAR(sweep_s("--nodes 1 --ranks-per-node 2"), 100, 1);
  EXPECT_NEAR(sweep_s("--nodes 1 --ranks-per-node 16"), 16 * 25, 13);
  EXPECT_NEAR(sweep_s("--nodes 16 --ranks-per-node 1"), 100, 1);
}

TEST(MemoryBus, EndsEachComputationWhenEqualTurnsOfAMillisecondWould) {
  std::mt19937 random(1);
  constexpr int jobs = 40;
  std::vector<Time> starts(jobs);
  std::vector<int> turns(jobs);
  for (int job = 0; job < jobs; ++job) {
    starts[job] = random() % 100 * 1s;
    turns[job] = static_cast<int>(1 + random() % 8) * 1000;
  }
  network::MemoryBus bus;
  std::vector<network::MemoryBus::Ticket> tickets(jobs);
  std::vector<double> needed(turns.begin(), turns.end());
  for (Time now{}; std::ranges::max(needed) > 0; now += 1ms) {
    std::vector<int> open;
    for (int job = 0; job < jobs; ++job) {
      if (now == starts[job]) tickets[job] = bus.join(now, turns[job] / 1000.0);
      if (now >= starts[job] && needed[job] > 0) open.push_back(job);
    }
    for (const int job : open) {
      needed[job] -= 1.0 / static_cast<double>(open.size());
      if (needed[job] > 0 && (needed[job] < 50 || now % 1s != 0s)) continue;
      EXPECT_EQ(bus.time_left(now, tickets[job]) < 45ms, needed[job] <= 0) << job;
    }
  }
}

}  // namespace gridcube::test
