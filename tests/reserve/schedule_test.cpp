#include "gridcube/reserve/schedule.hpp"

#include <algorithm>
#include <map>

#include "gridcube/core/random.hpp"
#include "gridcube/reserve/scheduler.hpp"
#include "gridcube/workload/trace.hpp"
#include "support/support.hpp"

namespace gridcube::test {

using namespace reserve;
using namespace std::chrono_literals;

std::vector<gridcube::Run> schedule_runs(const std::string& options) {
  return runs_of(reserve::subject(), options);
}

TEST(Schedule, EasyMatchesThePublishedKthScheduleJobForJob) {
  const std::string reference = data_file("KTH-SP2-1996.easy.swf.gz");
  SKIP_WITHOUT(reference);
  const auto runs =
      schedule_runs("--policy easy,fcfs --workload " + data_file("KTH-SP2-1996.swf.gz"));
  EXPECT_EQ(runs.at(0).summary.number("sum_wait_s"), 194'720'954);
  EXPECT_NEAR(runs.at(0).summary.number("mean_bounded_slowdown"), 92.576540, 1e-6);
  EXPECT_EQ(runs.at(1).summary.number("sum_wait_s"), 10'075'905'909);

  std::map<std::string, double> starts;
  for (const Job& job : read_trace(reference).jobs)
    starts[job.id] = to_seconds(job.submit + job.wait.value());
  const Table& jobs = runs[0].table("jobs");
  const Texts ids = jobs.texts("id");
  ASSERT_EQ(ids.size(), starts.size());
  for (std::size_t i = 0; i < ids.size(); ++i)
    ASSERT_EQ(jobs.numbers("start_s")[i], starts.at(ids[i])) << ids[i];
}

TEST(Schedule, OtherTracesGiveTheKnownWaits) {
  for (const auto& [name, fcfs, easy] : {std::tuple{"NASA-iPSC-1993.swf.gz", 145'997.0, 73'468.0},
                                         {"lublin_256.swf.gz", 23'884'437'601.0, 971'559'945.0}}) {
    SKIP_WITHOUT(data_file(name));
    const auto runs = schedule_runs("--policy fcfs,easy --workload " + data_file(name));
    EXPECT_EQ(runs.at(0).summary.number("sum_wait_s"), fcfs);
    EXPECT_EQ(runs.at(1).summary.number("sum_wait_s"), easy);
  }
}

TEST(Schedule, ShiftCaseEndsAsPublishedUnderEitherPlacement) {
  for (const auto& run :
       schedule_runs("--nodes 4 --placement earliest,latest --requests " SOURCE_DIR
                     "/examples/requests.csv")) {
    EXPECT_EQ(std::tuple(run.summary.number("accepted"), run.summary.number("rejected")),
              std::tuple(4, 1));
    EXPECT_THAT(run.table("jobs").numbers("start_s"),
                ElementsAre(10, 30, testing::IsNan(), testing::IsNan(), 20, 20));
  }
}

Demand best_effort(Time submit, std::int32_t nodes, Duration limit, Duration run) {
  return {submit, {submit}, limit, run, nodes};
}

TEST(Easy, AnArrivalComesBeforeACompletionOfTheSameInstant) {
  // At 5 the wide job still looks blocked until 100, so the newcomer backfills ahead of it.
  const auto fates =
      schedule_demands(std::array{best_effort(0s, 1, 100s, 5s), best_effort(1s, 2, 10s, 10s),
                                  best_effort(5s, 1, 20s, 20s)},
                       {2});
  EXPECT_EQ(std::tuple(fates[2].start, fates[1].start), std::tuple(5s, 25s));
}

TEST(Easy, CompletionsOfOneInstantComeInTheOrderOfStarting) {
  // The first frees one node, on which the last backfills before the second frees the other two.
  const auto fates =
      schedule_demands(std::array{best_effort(0s, 1, 100s, 5s), best_effort(0s, 2, 100s, 5s),
                                  best_effort(1s, 3, 10s, 10s), best_effort(2s, 1, 20s, 20s)},
                       {3});
  EXPECT_EQ(std::tuple(fates[3].start, fates[2].start), std::tuple(5s, 25s));
}

TEST(Schedule, AnImmediateBookingRanksFirst) {
  const auto fates = schedule_demands(
      std::array{best_effort(0s, 1, 9s, 9s), Demand{0s, {0s, 0s}, 5s, 5s, 1, 1, true}}, {1});
  EXPECT_EQ(std::tuple(fates[1].start, fates[0].start), std::tuple(0s, 5s));
}

std::vector<Demand> random_demands(Random& random, int nodes) {
  std::vector<Demand> demands;
  for (Time now{}; demands.size() < 60; now += 1s * random.below(4)) {
    const Time earliest = now + 1s * random.below(2) * random.below(20);
    const Duration limit = 1s * (1 + random.below(12));
    Demand demand{now,
                  {earliest, earliest + 1s * random.below(30)},
                  limit,
                  random.below(2) == 0 ? limit : limit / 2,
                  1 + random.below(nodes),
                  1 + random.below(4) / 3,
                  random.below(3) > 0,
                  random.below(2) == 0,
                  random.below(8) == 0 ? now + 1s * random.below(30) : never};
    for (int left = demand.jobs; left > 0; --left, demand.jobs = 0) demands.push_back(demand);
  }
  return demands;
}

void expect_promises_kept(std::span<const Demand> demands, std::span<const Fate> fates,
                          bool failing) {
  std::map<int, std::vector<Interval>> uses;
  for (std::size_t job = 0; job < fates.size(); ++job) {
    const Demand& demand = demands[job];
    const Fate& fate = fates[job];
    ASSERT_TRUE(failing || (fate.state != State::violated && fate.restarts == 0));
    ASSERT_TRUE(fate.state != State::completed || fate.finish - fate.start == demand.run);
    if (fate.start == never) continue;
    ASSERT_GE(fate.start, demand.window.earliest);
    ASSERT_TRUE(!demand.reserved || !fate.accepted || fate.start <= demand.window.latest);
    int width = 0;
    for (const NodeRange range : fate.nodes) {
      for (int node = range.first; node < range.end; ++node, ++width) {
        for (const Interval other : uses[node])
          ASSERT_FALSE(other.overlaps({fate.start, fate.finish})) << "node " << node;
        uses[node].push_back({fate.start, fate.finish});
      }
    }
    ASSERT_EQ(width, demand.nodes);
  }
}

TEST(Schedule, KeepsCapacityAndEveryWindowOnRandomDemands) {
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    Random random(seed, Stream::test);
    Facility facility{1 + random.below(8),
                      Discipline{random.below(2)},
                      {Placement{random.below(2)}, random.below(4) > 0},
                      {},
                      seed};
    if (seed % 3 == 0) facility.reliability = {60s, 5s};
    const std::vector<Demand> demands = random_demands(random, facility.nodes);
    const std::vector<Fate> fates = schedule_demands(demands, facility);
    ASSERT_NO_FATAL_FAILURE(expect_promises_kept(demands, fates, seed % 3 == 0)) << "seed " << seed;
    for (const Fate& fate : fates)
      ASSERT_TRUE(fate.nodes.empty() || fate.nodes.back().end <= facility.nodes);
  }
}

TEST(Failures, SuccessProbabilityAgreesWithTheFrequencyOverManySeeds) {
  const std::array demands{Demand{0s, {500s, 500s}, 20s, 20s, 5, 1, true}};
  const Reliability reliability{400s, 100s};
  // At least 5 of 6 nodes are up, each with chance 0.8, and those 5 then last for 20 s.
  const double expected =
      (std::pow(0.8, 6) + 6 * std::pow(0.8, 5) * 0.2) * std::exp(-5 * 20 / 400.0);
  EXPECT_NEAR(success_probability(reliability, 6, 5, 20s), expected, 1e-12);
  double successes = 0;
  for (std::uint64_t seed = 0; seed < 10'000; ++seed) {
    successes +=
        schedule_demands(demands, {.nodes = 6, .reliability = reliability, .seed = seed})[0]
                    .state == State::completed
            ? 1
            : 0;
  }
  EXPECT_NEAR(successes / 10'000, expected, 0.015);
}

TEST(Failures, ABusyMachineHasAboutTheExpectedViolations) {
  const Record run =
      schedule_runs("--jobs 20000 --reserved 0.5 --flexibility 1 --mtbf 100h --mttr 1h")
          .at(0)
          .summary;
  EXPECT_NEAR(run.number("violations") / run.number("expected_violations"), 1, 0.1);
}

TEST(Schedule, HopelessInputsGetAClearAnswer) {
  const Scratch scratch;
  const auto error = [&](const char* option, const char* name, const char* text) {
    return error_of([&] {
      schedule_runs(fmt::format("--nodes 4 --{} {}", option, scratch.write(name, text).string()));
    });
  };
  EXPECT_THAT(error("workload", "t.swf", "; nothing\n"), HasSubstr("holds no task or job"));
  EXPECT_THAT(error("workload", "t.swf", "1 0 0 5 8 -1 -1 -1 -1 -1 1 1 1 1 1 1 -1 -1\n"),
              HasSubstr("Use --nodes 8 or more"));
  EXPECT_THAT(error("requests", "r.csv", "earliest,latest,duration,nodes\n9,5,1,1\n"),
              HasSubstr("r.csv:2: the window ends before it starts"));
}

TEST(ScheduleOnRanks, RealRanksRunEachJobNoSoonerThanPlanned) {
  const auto runs = schedule_runs(fmt::format(
      "--jobs 40 --reserved 0.5 --notice 1h --nodes {} --clock virtual,wall --time-scale 1e6",
      world().size()));
  if (!world().is_root()) return;
  const Table& planned = runs.at(0).table("jobs");
  const Table& measured = runs.at(1).table("jobs");
  EXPECT_EQ(measured.texts("node_list"), planned.texts("node_list"));
  for (std::size_t job = 0; job < planned.rows(); ++job) {
    EXPECT_GT(measured.numbers("start_s")[job], planned.numbers("start_s")[job]);
    EXPECT_GT(measured.numbers("finish_s")[job], planned.numbers("finish_s")[job]);
  }
}

}  // namespace gridcube::test
