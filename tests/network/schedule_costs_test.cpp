#include "network/schedule_executor.hpp"
#include "support/support.hpp"

// Steps and bytes, against their closed forms.
namespace gridcube::test {
namespace schedule_costs {

using namespace network;
using enum Collective;

PairTraffic sent_by(const Library& library, const CollectiveCall& call) {
  PairTraffic total;
  for (const Step& step : steps_of(library, call)) {
    total.messages += step.send.peer == nobody ? 0 : 1;
    total.bytes += step.send.bytes;
  }
  return total;
}

// Like `+5 >0:10 <0`: combines what rank 5 sends, sends 10 bytes to rank 0, and receives from it.
std::string trace(const Library& library, const CollectiveCall& call) {
  std::string text;
  for (const Step& step : steps_of(library, call)) {
    if (step.send.peer != nobody) text += fmt::format(" >{}:{}", step.send.peer, step.send.bytes);
    if (step.receive.peer == nobody) continue;
    text += fmt::format(" {}{}", step.combines ? '+' : '<', step.receive.peer);
  }
  return std::string(trim(text));
}

TEST(ScheduleCosts, BusiestRankSendsTheTextbookAmounts) {
  struct Form {
    const char* choice;
    Collective collective;
    PairTraffic sent;
  };
  constexpr std::int64_t log = 10;
  constexpr std::int64_t p = 1 << log;
  constexpr std::int64_t n = 16 * p;
  for (const Form& form : {
           Form{"barrier=dissemination", barrier, {log, 0}},
           {"bcast=binomial", bcast, {log, log * n}},
           {"bcast=knomial", bcast, {3 * log / 2, 3 * log / 2 * n}},
           {"bcast=pipeline:1KiB", bcast, {n / 1024, n}},
           {"bcast=binary_tree:2KiB", bcast, {2 * n / 2048, 2 * n}},
           {"bcast=scatter_allgather", bcast, {2 * log, 2 * (n - n / p)}},
           {"bcast=scatter_allgather_ring", bcast, {log + p - 1, 2 * (n - n / p)}},
           {"allreduce=recursive_doubling", allreduce, {log, log * n}},
           {"allreduce=rabenseifner", allreduce, {2 * log, 2 * (n - n / p)}},
           {"allreduce=ring", allreduce, {2 * (p - 1), 2 * (n - n / p)}},
           {"scan=dissemination", scan, {log, log * n}},
           {"scatter=binomial", scatter, {log, (p - 1) * n}},
           {"allgather=bruck", allgather, {log, (p - 1) * n}},
           {"allgather=recursive_doubling", allgather, {log, (p - 1) * n}},
           {"allgather=neighbor", allgather, {p / 2, (p - 1) * n}},
           {"allgather=ring", allgather, {p - 1, (p - 1) * n}},
           {"alltoall=modified_bruck", alltoall, {log, log * p / 2 * n}},
           {"alltoall=pairwise", alltoall, {p - 1, (p - 1) * n}},
           {"alltoall=scattered", alltoall, {p - 1, (p - 1) * n}},
           {"reduce_scatter=recursive_halving", reduce_scatter, {log, (p - 1) * n}},
           {"reduce_scatter=pairwise", reduce_scatter, {p - 1, (p - 1) * n}},
       }) {
    const PairTraffic sent = sent_by({usual_library, form.choice},
                                     {.collective = form.collective, .ranks = p, .count = n});
    EXPECT_EQ(sent.messages, form.sent.messages) << form.choice;
    EXPECT_EQ(sent.bytes, form.sent.bytes) << form.choice;
  }
}

TEST(ScheduleCosts, HypercubeFollowsTheSpanningTreeFromRankZero) {
  const Library cube(paper_library, "");
  const auto on_7 = [&](Collective collective, Rank rank, Rank root) {
    return trace(cube,
                 {.collective = collective, .rank = rank, .ranks = 7, .root = root, .count = 10});
  };
  EXPECT_EQ(on_7(bcast, 0, 0), ">4:10 >2:10 >1:10");
  EXPECT_EQ(on_7(bcast, 0, 4), "<4 >4:10 >2:10 >1:10");
  EXPECT_EQ(on_7(bcast, 4, 4), ">0:10 <0 >6:10 >5:10");
  EXPECT_EQ(on_7(reduce, 0, 4), "+1 +2 +4 >4:10");
  EXPECT_EQ(on_7(reduce, 4, 4), "+5 +6 >0:10 <0");
  EXPECT_EQ(on_7(allreduce, 4, 0), "+5 +6 >0:10 <0 >6:10 >5:10");
  EXPECT_EQ(on_7(barrier, 2, 0), "+3 >0:0 <0 >3:0");
  EXPECT_EQ(on_7(gather, 0, 3), "<1 <2 <4 >3:70");
  EXPECT_EQ(on_7(scatter, 0, 3), "<3 >4:30 >2:20 >1:10");
  EXPECT_EQ(on_7(gatherv, 2, 2), "<0 <1 <3 <4 <5 <6");
  EXPECT_EQ(on_7(allgather, 4, 0), "<5 <6 >0:30 <0 >6:70 >5:70");
  EXPECT_EQ(on_7(reduce_scatter, 4, 0), "+5 +6 >0:70 <0 >6:10 >5:10");
  EXPECT_EQ(on_7(scan, 3, 0), ">4:10 +2 >5:10 +1");
  EXPECT_EQ(on_7(alltoall, 5, 0), ">4:10 <4 >6:10 <6 >1:10 <1 >0:10 <0 >3:10 <3 >2:10 <2");
  EXPECT_EQ(trace(cube, {.collective = gatherv, .carries_data = true, .ranks = 7}), "<1 <2 <4");
}

TEST(ScheduleCosts, HypercubeNeverWaitsForASend) {
  for (std::size_t collective = 0; collective < collective_names.size(); ++collective) {
    for (Rank rank = 0; rank < 11; ++rank) {
      bool has_sent = false;
      for (const Step& step : steps_of(
               {paper_library, ""}, {static_cast<Collective>(collective), true, rank, 11, 5, 3})) {
        has_sent = has_sent || step.send.peer != nobody;
        EXPECT_TRUE(!has_sent || step.most_open > 11) << collective_names[collective];
      }
    }
  }
}

TEST(ScheduleCosts, OnlySomeLibrariesLeaveOutEmptyBlocks) {
  const std::vector<std::int64_t> sent{9, 0, 5};
  const std::vector<std::int64_t> received{9, 0, 7};
  CollectiveCall call{
      .collective = alltoallv, .ranks = 3, .sent_bytes = sent, .received_bytes = received};
  EXPECT_EQ(trace({"openmpi-5", ""}, call), "<2 >2:5");
  EXPECT_EQ(trace({"openmpi-4.1.6", ""}, call), "<2 >2:5");
  EXPECT_EQ(trace({"mpich", ""}, call), "<2 >2:5");
  EXPECT_EQ(trace({"openmpi-4.1", ""}, call), ">1:0 <2 >2:5 <1");
  EXPECT_EQ(trace({"hypercube", ""}, call), ">1:0 <1 >2:5 <2");
  call.received_bytes = {};
  EXPECT_EQ(trace({"mpich", ""}, call), ">1:0 <2 >2:5 <1");
}

TEST(ScheduleCosts, ScattervSendsEachRankItsOwnSize) {
  const std::vector<std::int64_t> sent{4, 9, 0, 5};
  EXPECT_EQ(trace({usual_library, ""},
                  {.collective = scatterv, .rank = 1, .ranks = 4, .root = 1, .sent_bytes = sent}),
            ">0:4 >2:0 >3:5");
}

TEST(ScheduleCosts, LinearAlltoallsKeepFewMillionMessagesInFlight) {
  for (const char* choice : {"alltoall=linear", "alltoall=scattered"}) {
    for (const Rank ranks : {16'384, 1 << 20}) {
      const CollectiveCall call{.collective = alltoall, .rank = 7, .ranks = ranks, .count = 1};
      const Schedule schedule = Library(usual_library, choice).choose(call);
      for (const Rank distance : {1, 30, 31, ranks - 1}) {
        const Step step = schedule.step(call, distance).value();
        EXPECT_EQ(step.send.peer, (7 + distance) % ranks);
        EXPECT_EQ(step.receive.peer, (7 + ranks - distance) % ranks);
        EXPECT_LE(step.most_open, std::max(16, (1 << 22) / ranks));
      }
      EXPECT_FALSE(schedule.step(call, ranks));
    }
  }
}

TEST(ScheduleCosts, ScatteredAlltoallWaitsAfterEach32Blocks) {
  std::vector<Rank> waits;
  for (const Step& step : steps_of({"mpich", ""}, {.collective = alltoallv, .ranks = 100})) {
    if (step.send.peer != nobody && step.most_open == 0) waits.push_back(step.send.peer);
  }
  EXPECT_THAT(waits, ElementsAre(31, 63, 95));
}

TEST(ScheduleCosts, OnTwoLevelsOnlyLeadersCrossTheNetwork) {
  for (const bool round_robin : {false, true}) {
    std::vector<std::int32_t> nodes(32);
    for (Rank rank = 0; rank < 32; ++rank) nodes[rank] = round_robin ? rank % 4 : rank / 8;
    const Layout layout(nodes);
    const auto crossing = [&](const char* library, Collective collective) {
      std::int64_t bytes = 0;
      for (const auto& [pair, sent] : traffic_of({library, ""}, {.collective = collective,
                                                                .ranks = 32,
                                                                .root = 13,
                                                                .count = 8,
                                                                .layout = &layout})) {
        if (nodes[pair.first] != nodes[pair.second]) bytes += sent.bytes;
      }
      return bytes;
    };
    EXPECT_EQ(crossing("mpich", bcast), 3 * 8);
    EXPECT_EQ(crossing("mpich", reduce), 3 * 8);
    // Two rounds of recursive doubling among four leaders.
    EXPECT_EQ(crossing("mpich", allreduce), 2 * 4 * 8);
    EXPECT_EQ(crossing("openmpi-5", bcast), 3 * 8);
    // Each node needs the blocks of the 24 ranks elsewhere.
    EXPECT_EQ(crossing("openmpi-5", allgather), 4 * 24 * 8);
  }
}

TEST(ScheduleCosts, PeersAgreeAmongAMillionRanks) {
  static_assert(sizeof(Schedule) <= 32);
  for (const char* choice : {"recursive_doubling", "rabenseifner", "nonoverlapping"}) {
    const Library library(usual_library, std::string("allreduce=") + choice);
    CollectiveCall call{.collective = allreduce, .ranks = 1'000'003, .count = 1LL << 33};
    for (const Rank rank : {0, 1, 524'288, 1'000'002}) {
      call.rank = rank;
      const std::vector<Step> steps = steps_of(library, call);
      EXPECT_THAT(steps.size(), AllOf(testing::Ge(2), testing::Le(20 * 20)));
      for (const Step& step : steps) {
        if (step.send.peer == nobody) continue;
        call.rank = step.send.peer;
        EXPECT_TRUE(std::ranges::any_of(steps_of(library, call), [&](const Step& theirs) {
          return theirs.receive.peer == rank && theirs.receive.blocks.count == step.send.bytes;
        })) << choice;
      }
    }
  }
}

}  // namespace schedule_costs
}  // namespace gridcube::test
