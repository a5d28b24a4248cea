// Programs with one known fault each, against closed forms. A hop of 100 kB takes 0.1 s.
#include <numeric>
#include <set>

#include "cli/shell.hpp"
#include "gridcube/core/random.hpp"
#include "gridcube/cube/bench.hpp"
#include "replay/written_recordings.hpp"

namespace gridcube::test {

void expect_path_fills_the_run(const Run& run) {
  const Table& path = run.table("critical_path");
  double now_s = 0;
  for (std::size_t row = 0; row < path.rows(); ++row) {
    ASSERT_EQ(path.numbers("start_s")[row], now_s);
    ASSERT_GT(path.numbers("finish_s")[row], now_s);
    now_s = path.numbers("finish_s")[row];
  }
  EXPECT_NEAR(now_s, run.summary.number("time_s"), 1e-12 * now_s);
}

double on_path_s(const Run& run, std::string_view kind, std::optional<int> rank = {}) {
  const Table& path = run.table("critical_path");
  const Texts kinds = path.texts("kind");
  double sum_s = 0;
  for (std::size_t row = 0; row < path.rows(); ++row) {
    if (kinds[row] == kind &&
        path.integers("rank")[row] == rank.value_or(path.integers("rank")[row]))
      sum_s += path.numbers("finish_s")[row] - path.numbers("start_s")[row];
  }
  return sum_s;
}

void expect_diagnosis(const Run& run, std::string_view limit, double balance, double serialization,
                      double transfer) {
  EXPECT_EQ(run.summary.text("limited_by"), limit) << run.summary.text("verdict");
  EXPECT_NEAR(run.summary.number("load_balance"), balance, 1e-9);
  EXPECT_NEAR(run.summary.number("serialization_efficiency"), serialization, 1e-9);
  EXPECT_NEAR(run.summary.number("transfer_efficiency"), transfer, 1e-9);
  EXPECT_NEAR(run.summary.number("parallel_efficiency"), balance * serialization * transfer, 1e-9);
  expect_path_fills_the_run(run);
}

TEST(Diagnosis, Imbalance) {
  std::vector<Events> ranks(4);
  for (int step = 0; step < 5; ++step) {
    for (int rank = 0; rank < 4; ++rank)
      ranks[rank].insert(ranks[rank].end(), {work(rank == 2 ? 2 : 1), {Op::barrier}});
  }
  const gridcube::Run run = replay_of({ranks}, "--what-if --placement random");
  expect_diagnosis(run, "imbalance", 1.25 / 2, 1, 1);
  EXPECT_EQ(run.summary.text("verdict"),
            "At 4 ranks 38% is lost to imbalance, most of it before the Barrier; rank 2 computes "
            "1.6 times the mean.");
  EXPECT_EQ(on_path_s(run, "compute", 2), 10);
  EXPECT_EQ(run.summary.number("what_if_balance_s"), 6.25);
  const Table& calls = run.table("calls");
  EXPECT_EQ(
      std::tuple(calls.texts("call")[0], calls.integers("count")[0], calls.numbers("time_s")[0]),
      std::tuple("MPI_Barrier", 20, 15));
}

TEST(Diagnosis, ASerialChain) {
  std::vector<Events> ranks(4);
  for (int rank = 0; rank < 4; ++rank) {
    if (rank > 0) ranks[rank].push_back(receive_from(rank - 1));
    ranks[rank].push_back(work(1));
    if (rank < 3) ranks[rank].push_back(send_to(rank + 1, 0));
  }
  const gridcube::Run run = replay_of({ranks});
  expect_diagnosis(run, "serialization", 1, 0.25, 1);
  EXPECT_THAT(run.table("critical_path").integers("rank"), ElementsAre(0, 1, 2, 3));
}

// Ten times, two ranks work for 0.1 s and swap a message.
std::vector<Events> swaps_of(std::int64_t bytes) {
  std::vector<Events> ranks(2);
  for (int step = 0; step < 20; ++step) {
    const int other = 1 - step % 2;
    ranks[step % 2].insert(ranks[step % 2].end(),
                           {work(0.1), receive_from(other, 1), send_to(other, bytes), wait_for(1)});
  }
  return ranks;
}

TEST(Diagnosis, Latency) {
  const gridcube::Run run = replay_of({swaps_of(0)}, "--latency 0.3s --what-if");
  expect_diagnosis(run, "latency", 1, 1, 0.25);
  EXPECT_NEAR(on_path_s(run, "latency"), 3, 1e-9);
  EXPECT_EQ(std::tuple(run.summary.number("what_if_latency_s"),
                       run.summary.number("what_if_bandwidth_s")),
            std::tuple(2.5, 4));
}

TEST(Diagnosis, Bandwidth) {
  const gridcube::Run run = replay_of({swaps_of(400'000)}, "--what-if");
  expect_diagnosis(run, "bandwidth", 1, 1, 0.2);
  EXPECT_NEAR(on_path_s(run, "bandwidth"), 4, 1e-9);
  EXPECT_EQ(std::tuple(run.summary.number("what_if_latency_s"),
                       run.summary.number("what_if_bandwidth_s")),
            std::tuple(5, 3));
}

TEST(Diagnosis, OneCongestedLink) {
  // All four of one switch send to the other switch, through one link of a node's bandwidth.
  std::vector<Events> ranks(8);
  for (int rank = 0; rank < 4; ++rank) {
    ranks[rank] = {work(0.1), send_to(rank + 4, 100'000)};
    ranks[rank + 4] = {work(0.1), receive_from(rank)};
  }
  const gridcube::Run run = replay_of(
      {ranks}, "--topology fat-tree(nodes_per_switch=4,taper=4) --switching cut-through --what-if");
  expect_diagnosis(run, "congestion", 1, 1, 0.2);
  EXPECT_THAT(run.summary.text("verdict"), HasSubstr("the congested link leaf"));
  EXPECT_NEAR(on_path_s(run, "contention"), 0.3, 1e-9);
  EXPECT_NEAR(run.summary.number("what_if_placement_s"), 0.2, 1e-9);
}

TEST(Diagnosis, CopiedTimeAndMessagesInsideANodeAreNamed) {
  const Events sleeper{work(1), replay::idle_event(replay::Idle::file, 3'000'000'000)};
  expect_diagnosis(replay_of({{sleeper}}), "idle", 1, 0.25, 1);
  expect_diagnosis(replay_of({swaps_of(100'000)}, "--ranks-per-node 2 --node-bandwidth 1MB/s"),
                   "memory", 1, 1, 0.5);
}

// Steps of work, of swaps between random pairs and of collectives, with sizes on both sides of the
// eager limit.
std::vector<Events> random_program(std::uint64_t seed) {
  Random random(seed, Stream::homes);
  std::vector<Events> ranks(2 + random() % 9);
  std::vector<int> order(ranks.size());
  std::iota(order.begin(), order.end(), 0);
  constexpr std::array collectives{Op::barrier,   Op::broadcast,  Op::reduce, Op::allreduce,
                                   Op::allgather, Op::all_to_all, Op::scan};
  for (std::int64_t step = 1; step <= 12; ++step) {
    for (Events& events : ranks)
      events.push_back({.cpu_ns = static_cast<std::int64_t>(random() % 50'000'000)});
    const std::int64_t bytes = random() % 2 == 0 ? 64 : 40'000;
    if (const std::size_t kind = random() % 16; kind < collectives.size()) {
      for (Events& events : ranks)
        events.push_back({.op = collectives.at(kind), .tag = 8, .bytes = bytes});
      continue;
    }
    random.shuffle(order);
    for (std::size_t i = 0; i + 1 < order.size(); i += 2) {
      ranks[order[i]].push_back(send_to(order[i + 1], bytes));
      ranks[order[i + 1]].insert(ranks[order[i + 1]].end(),
                                 {receive_from(order[i], step), work(0.01), wait_for(step)});
    }
  }
  return ranks;
}

TEST(DiagnosisOnRanks, TheIdealTimeIsThatOfAReplayOnAFreeNetwork) {
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    SCOPED_TRACE(seed);
    const Scratch scratch;
    const std::string options =
        fmt::format("--recording {} --no-tolerance --ranks-per-node {} ",
                    write_events(scratch.path() / "r.h5", random_program(seed)), 1 + seed % 3);
    const auto replay_on = [&](const std::string& machine) {
      return runs_of(replay::subject(), options + machine);
    };
    const std::string slow =
        "--latency 2ms --bandwidth 1MB/s --overhead 100us --node-latency 50us --node-bandwidth "
        "5MB/s --placement random";
    const auto [diagnosed, plain, free] =
        std::tuple{replay_on(slow), replay_on(slow + " --no-diagnosis"),
                   replay_on("--latency 0 --bandwidth 1e18")};
    if (!world().is_root()) continue;
    EXPECT_EQ(diagnosed.at(0).summary["time_s"], plain.at(0).summary["time_s"]);
    EXPECT_FALSE(plain[0].summary.has("verdict"));
    EXPECT_EQ(diagnosed[0].summary.number("ideal_time_s"), free.at(0).summary.number("time_s"));
    expect_path_fills_the_run(diagnosed[0]);
    const Numbers& in_calls_s = diagnosed[0].table("calls").numbers("time_s");
    const Record& summary = diagnosed[0].summary;
    EXPECT_NEAR(
        std::accumulate(in_calls_s.begin(), in_calls_s.end(), 0.0) / summary.number("processes"),
        summary.number("time_s") - summary.number("mean_compute_s"), 1e-8);
  }
}

TEST(Diagnosis, ALongPathIsMergedAndStillFillsTheRun) {
  std::vector<Events> ranks(2);
  for (int step = 0; step < 40'000; ++step) {
    ranks[step % 2].insert(ranks[step % 2].end(), {work(1e-3), send_to(1 - step % 2, 8)});
    ranks[1 - step % 2].push_back(receive_from(step % 2));
  }
  const gridcube::Run run = replay_of({ranks});
  expect_path_fills_the_run(run);
  EXPECT_NEAR(on_path_s(run, "compute"), 40, 1e-6);
  EXPECT_LE(run.table("critical_path").rows(), 10'000);
  EXPECT_EQ(run.provenance["critical_path_is_merged"], Value{true});
}

TEST(DiagnosisOnRanks, ANodeProgramGetsTheSame) {
  const auto runs = runs_of(cube::subject(),
                            "--program amdahl --clock virtual --serial 0.2 --nodes 4 --latency 1ns "
                            "--bandwidth 1e18 --what-if");
  for (const char* program : {"sort", "stencil", "allreduce", "pingpong"}) {
    for (const gridcube::Run& run : runs_of(
             cube::subject(),
             fmt::format(
                 "--program {} --clock virtual --nodes 6 --machine infiniband --ranks-per-node 2",
                 program)))
      expect_path_fills_the_run(run);
  }
  if (!world().is_root()) return;
  const Record& run = runs.at(0).summary;
  // The host has 0.2 and a quarter of the rest.
  EXPECT_NEAR(run.number("load_balance"), 0.25 / 0.4, 1e-6);
  EXPECT_NEAR(run.number("what_if_balance_s") / run.number("time_s"), 0.25 / 0.4, 1e-6);
  EXPECT_THAT(run.text("verdict"), HasSubstr("imbalance, most of it before the "));
}

TEST(Diagnosis, ANodeProgramThatChargesNoWorkIsToldSo) {
  struct Uncharged final : cube::Trial {
    explicit Uncharged(const cube::Problem& /*problem*/) {}
    cube::Program run(cube::Node& node) override { co_await node.broadcast(1); }
  };
  cube::programs().add("uncharged", cube::benchmark_of<Uncharged>(1));
  const auto caveats = [](const std::string& program) {
    const auto runs = runs_of(cube::subject(), "--clock virtual --nodes 4 --program " + program);
    return runs.at(0).summary.text("caveats");
  };
  EXPECT_THAT(caveats("uncharged"), HasSubstr("charged no work"));
  EXPECT_EQ(caveats("pi"), "");
}

TEST_F(Shell, ATimelineHasEachRanksCallsAndAnArrowForEachMessage) {
  write_events(folder.path() / "app.h5", swaps_of(100'000));
  const Finished exported =
      sh("gridcube replay app.h5 --bandwidth 1MB/s --latency 0 --timeline --out r.h5 >&2 && "
         "gridcube export r.h5 --format perfetto");
  std::map<std::string, double> microseconds;
  std::map<std::string, std::set<std::int64_t>> arrows;
  const nlohmann::json trace = nlohmann::json::parse(exported.out);
  for (const auto& event : trace["traceEvents"]) {
    if (event["ph"] == "X") microseconds[event["name"]] += event["dur"].get<double>();
    if (event["name"] == "message") arrows[event["ph"]].insert(event["id"].get<std::int64_t>());
  }
  EXPECT_EQ(std::tuple(microseconds["compute"], microseconds["MPI_Send"]), std::tuple(2e6, 2e6));
  EXPECT_EQ(arrows["s"].size(), 20);
  EXPECT_EQ(arrows["s"], arrows["f"]);
}

TEST_F(Shell, TheVerdictNamesTheFunctionAndItsLine) {
  folder.write("app.cpp", R"(#include <mpi.h>
#include <ctime>
struct Neighbor { void decide(int rank); };
void Neighbor::decide(int rank) {
  for (const clock_t end = clock() + rank * 50000; clock() < end;) {}
  MPI_Allreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
}
int main() { int rank; MPI_Init(0, 0); MPI_Comm_rank(MPI_COMM_WORLD, &rank); Neighbor().decide(rank); MPI_Finalize(); })");
  EXPECT_THAT(
      sh("mpicxx -g -DOMPI_SKIP_MPICXX app.cpp -o app && mpirun --oversubscribe -n 2 gridcube "
         "record --out a.h5 -- ./app && gridcube replay a.h5")
          .out,
      HasSubstr(
          "most of it before the Allreduce in Neighbor::decide (app.cpp:6); rank 1 computes"));
}

TEST_F(Shell, OversubscribedRanksAreNotBlamedOnTheProgram) {
  const auto run = sh("ranks=$(($(nproc --all) + 1)); mpirun --oversubscribe -n $ranks gridcube "
                      "bench pi --size 1e5 --nodes $ranks --json")
                       .json()
                       .at(0);
  EXPECT_EQ(run["limited_by"], "oversubscription");
  EXPECT_TRUE(run.at("load_balance").is_null());
}

}  // namespace gridcube::test
