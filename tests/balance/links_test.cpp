// Shipments on shared links, against closed forms.
#include "balance/balance_runs.hpp"
#include "gridcube/balance/reporting_policy.hpp"

namespace gridcube::test {
namespace {

using namespace balance;

// Sends each task from its home to the PE that its priority names.
class Addressed final : public ReportingPolicy {
 public:
  void on_tasks(Seat& seat, Source source) override {
    if (seat.level() != Level::pe) return ReportingPolicy::on_tasks(seat, source);
    if (source != Source::user) return;
    for (const Task& task : seat.queue().take_all()) seat.send({Level::pe, task.priority}, task);
  }
};

struct Move {
  PeId from;
  PeId to;
  std::int64_t bytes = 1000;
  double at_s = 0;
};

// The tasks take no time, so each starts as it arrives.
gridcube::Run run_moves(const std::string& options, const std::vector<Move>& moves,
                        const std::string& scenario = "seed = 1") {
  [[maybe_unused]] static const bool is_added =
      (policies().add("addressed", [](Level) { return std::make_unique<Addressed>(); }), true);
  std::string table = "pe,priority,bytes,submit,instructions\n";
  for (const Move& move : moves)
    table += fmt::format("{},{},{},{},0\n", move.from, move.to, move.bytes, move.at_s);
  const Scratch scratch;
  return runs_with(scenario, fmt::format("{} --policy addressed --workload {}", options,
                                         scratch.write("t.csv", table).string()))
      .at(0);
}

Numbers arrivals_s(const std::string& options, const std::vector<Move>& moves) {
  return run_moves(options, moves).table("tasks").numbers("start_s");
}

auto are_near(const Numbers& times_s, double tolerance_s = 1e-9) {
  return testing::Pointwise(testing::DoubleNear(tolerance_s), times_s);
}

// 1,000 bytes hold the three links for 1, 2 and 10 s.
const std::string slow_tree =
    "--grid 3/2/3 --network-bandwidth 1000 --cluster-bandwidth 500 --grid-bandwidth 100 "
    "--network-latency 0 --cluster-latency 0.25 --grid-latency 0.5 ";

}  // namespace

TEST(GridLinks, ALoneShipmentTakesItsLevelsLatencyAndBandwidth) {
  for (const auto& [network_s, cluster_s, grid_s] :
       {std::tuple{0.125, 0.25, 0.5}, {3.0, 2.0, 1.0}, {1.0, 0.0, 1.0}}) {
    std::vector<Move> moves;
    Numbers expected_s;
    for (PeId from = 0; from < 8; ++from) {
      for (PeId to = 0; to < 8; ++to) {
        if (from == to) continue;
        moves.push_back({from, to, 1000, 100.0 * static_cast<double>(moves.size())});
        double transit_s = from / 2 == to / 2 ? network_s + 1 : cluster_s + 2;
        if (from / 4 != to / 4) transit_s = grid_s + 10;
        expected_s.push_back(moves.back().at_s + transit_s);
      }
    }
    const std::string options = fmt::format(
        "--grid 2/2/2 --network-bandwidth 1000 --cluster-bandwidth 500 --grid-bandwidth 100 "
        "--network-latency {} --cluster-latency {} --grid-latency {}",
        network_s, cluster_s, grid_s);
    EXPECT_THAT(arrivals_s(options, moves), are_near(expected_s)) << options;
  }
}

TEST(GridLinks, AClustersMembersShareItsWayOut) {
  const auto run = run_moves(slow_tree, {{1, 6}, {2, 12}, {4, 7}, {5, 13}});
  Numbers times_s = run.table("tasks").numbers("start_s");
  std::ranges::sort(times_s);
  EXPECT_THAT(times_s, are_near({10.5, 20.5, 30.5, 40.5}));
  EXPECT_EQ(run.summary.number("comm_cost_s"), 102);
  EXPECT_EQ(run.summary.number("messages") - run.summary.number("reports"), 4);
}

TEST(GridLinks, ANetworksMembersShareItsWayOutWhereverTheySend) {
  EXPECT_THAT(arrivals_s(slow_tree, {{1, 3}, {2, 4}}), are_near({2.25, 4.25}));
  EXPECT_THAT(arrivals_s(slow_tree, {{1, 6}, {2, 4}}), are_near({10.5, 4.25}));
}

TEST(GridLinks, APeSendsOneShipmentAtATime) {
  EXPECT_THAT(arrivals_s(slow_tree, {{1, 0}, {1, 2, 1000, 0.5}, {2, 0}}), are_near({1, 2, 1}));
}

TEST(GridLinks, GroupsDoNotWaitForEachOtherOrOnTheWayIn) {
  EXPECT_THAT(arrivals_s(slow_tree, {{7, 1}, {13, 1}, {1, 7}, {4, 1}}),
              are_near({10.5, 10.5, 10.5, 2.25}));
}

TEST(GridLinks, ANarrowInnerLinkLimitsAShipmentUnlessItsLevelJoinsNothing) {
  const std::string links = " --network-bandwidth 10 --grid-bandwidth 100 --grid-latency 1";
  EXPECT_THAT(arrivals_s("--grid 2/1/2" + links, {{1, 3}}), are_near({101}));
  EXPECT_THAT(arrivals_s("--grid 2/1/1" + links, {{0, 1}}), are_near({11}));
}

TEST(GridLinks, AWayOutWorksWhileItsGroupsFirstPeIsDown) {
  const auto run = run_moves(slow_tree, {{7, 1, 1000, 100}, {10, 2, 1000, 105}, {1, 2}},
                             event("50", "fail", "1/0/0"));
  EXPECT_THAT(run.table("tasks").numbers("start_s"), are_near({110.5, 120.5, 1}));
}

TEST(GridLinks, AShipmentThatQueuesForManyHeartbeatsIsNotSentAgain) {
  std::vector<Move> moves;
  for (PeId from = 0; from < 6; ++from) moves.push_back({from, 6 + from, 1'000'000});
  const Record run = run_moves(slow_tree + "--heartbeat 100", moves).summary;
  EXPECT_EQ(run.number("makespan_s"), 60'000.5);
  EXPECT_EQ(run.number("migrations"), 6);
  EXPECT_EQ(run.number("intercluster_migrations"), 6);
  EXPECT_EQ(run.number("reruns") + run.number("duplicates"), 0);
}

TEST(GridLinks, AShipmentToAFailedPeIsSentAgainAHeartbeatAfterItArrives) {
  // The second arrives at 2,000.5 s, and its sender looks for overdue ones every 100 s.
  const auto run = run_moves(slow_tree + "--heartbeat 100", {{1, 6, 100'000}, {2, 7, 100'000}},
                             event("500", "fail", "1/0/1"));
  const double start_s = run.table("tasks").numbers("start_s")[1];
  EXPECT_GE(start_s, 2200);
  EXPECT_LE(start_s, 2200 + 1001);
}

TEST(GridLinks, PoliciesDoNotFloodAWayOut) {
  // Each task holds the way out for half of its own length, and all start in the first cluster.
  std::string table = "pe,instructions,bytes\n";
  for (int task = 0; task < 1600; ++task) table += fmt::format("{},10,500\n", task % 16);
  const Scratch scratch;
  const auto runs =
      virtual_balance(fmt::format("--grid 2/4/4 --speed 1 --grid-bandwidth 100 --workload {} "
                                  "--policy hierarchical,adaptive",
                                  scratch.write("t.csv", table).string()));
  // With 16 PEs at home and a link that feeds two more, the best is 16,000 s / 18.
  for (const auto& run : runs) {
    EXPECT_GT(run.summary.number("makespan_s"), 888);
    EXPECT_LT(run.summary.number("makespan_s"), 960) << run.summary.text("policy");
  }
}

TEST(MachineLinks, ShipmentsFollowTheRoutesAndShareTheirLinks) {
  const std::string ring = "--topology ring --nodes 8 --latency 0.5 --bandwidth 1000 ";
  EXPECT_THAT(arrivals_s(ring, {{0, 3}, {5, 4}}), are_near({4.5, 1.5}));
  EXPECT_THAT(arrivals_s(ring + "--switching cut-through --delay 2", {{0, 3}}), are_near({5}));
  EXPECT_THAT(arrivals_s(ring, {{0, 2}, {1, 2, 5000}}), are_near({6.5, 5.5}));
}

TEST(MachineLinks, CoresShareTheirNodesLinkAndItsMemory) {
  const Scratch scratch;
  const auto file = scratch.write("m.toml", R"(
    node = { cores = 4, latency = "250ms", bandwidth = 500, memory_bandwidth = 800 }
    link = { latency = "1s", bandwidth = 100 }
    network.topology = "complete")");
  const std::string machine = fmt::format("--machine {} --nodes 2", file.string());
  EXPECT_THAT(arrivals_s(machine, {{1, 4}, {2, 7}, {5, 0}}), are_near({11, 21, 11}));
  EXPECT_THAT(arrivals_s(machine, {{0, 1}, {2, 3}, {4, 5}}), are_near({2.25, 2.75, 2.25}));
  EXPECT_THAT(arrivals_s(machine + " --ranks-per-node 1", {{0, 1}}), are_near({11}));
  EXPECT_THAT(error_of([&] { virtual_balance(machine + " --ranks-per-node 5"); }),
              HasSubstr("--ranks-per-node"));
}

TEST(MachineLinks, ALevelsOptionPutsTheTreeInPlaceOfTheRoutes) {
  const std::string ring = "--topology ring --nodes 8 --latency 0.5 --bandwidth 1000 ";
  const Record routed = run_moves(ring, {{0, 1}}).summary;
  EXPECT_EQ(routed.text("routes"), "ring");
  EXPECT_EQ(routed.number("network_latency_s"), 2);
  const Record levelled = run_moves(ring + "--network-bandwidth 100", {{0, 1}}).summary;
  EXPECT_EQ(levelled.text("routes"), "levels");
  EXPECT_EQ(levelled.number("comm_cost_s"), 2 + 10);
}

TEST(MachineLinks, OptionsThatCannotApplyAreRefused) {
  const auto refusal = [](const char* options) {
    return error_of([&] { virtual_balance(options); });
  };
  EXPECT_THAT(refusal("--topology ring"), HasSubstr("--nodes is needed"));
  EXPECT_THAT(refusal("--topology ring --nodes 4 --grid 1/1/4"), HasSubstr("already gives"));
  EXPECT_THAT(refusal("--nodes 4"), HasSubstr("--topology"));
  EXPECT_THAT(refusal("--latency 1ms"), HasSubstr("--topology"));
}

}  // namespace gridcube::test
