#include <map>

#include "balance/balance_runs.hpp"
#include "balance/random_scenario.hpp"

namespace gridcube::test {

using namespace balance;
using namespace std::chrono_literals;

constexpr auto all_policies = "--policy none,hierarchical,adaptive,central,stealing ";

double last_start_on(const gridcube::Run& run, std::int64_t first_pe, std::int64_t end_pe) {
  const Table& tasks = run.table("tasks");
  double last = -1;
  for (std::size_t i = 0; i < tasks.integers("pe").size(); ++i) {
    const std::int64_t pe = tasks.integers("pe")[i];
    if (first_pe <= pe && pe < end_pe) last = std::max(last, tasks.numbers("start_s")[i]);
  }
  return last;
}

TEST(Faults, ASpeedChangeRetimesTheRunningTask) {
  const auto runs = runs_with(event("4", "speed", "0/0/0", "speed = 3"),
                              "--grid 1/1/1 --speed 1 --tasks 2 --instructions 10 --policy none");
  EXPECT_THAT(runs.at(0).table("tasks").numbers("finish_s"),
              ElementsAre(6, testing::DoubleNear(6 + 10.0 / 3, 1e-8)));
}

TEST(Faults, AFailureIsFoundOnlyFromMissingReports) {
  const auto runs = runs_with(event("5", "fail", "0/0/1"),
                              "--grid 1/1/2 --speed 1 --tasks 2 --instructions 10 --homes root "
                              "--heartbeat 100 --policy none");
  EXPECT_EQ(runs.at(0).summary.number("reruns"), 1);
  EXPECT_NEAR(runs.at(0).summary.number("makespan_s"), 310, 0.01);
}

TEST(Faults, LeavingMembersHandOverAndNothingRunsAgain) {
  for (const auto& run : runs_with(event("50", "leave", "0") + event("80", "leave", "1/0/0"),
                                   std::string(all_policies) + "--grid 2/2/4 --tasks 300")) {
    EXPECT_EQ(run.summary.number("reruns") + run.summary.number("duplicates"), 0)
        << run.summary.text("policy");
    EXPECT_LE(last_start_on(run, 0, 8), 50);
  }
}

TEST(Faults, SurvivorsTakeOverEveryOffice) {
  for (const auto& run :
       runs_with(event("50", "fail", "0/0/0"),
                 std::string(all_policies) + "--grid 2/2/4 --tasks 300 --load 0.8 --homes root")) {
    EXPECT_EQ(run.summary.number("takeovers"), 3) << run.summary.text("policy");
    EXPECT_EQ(run.summary.number("duplicates"), 0)
        << "a lost manager does not make its group look lost";
    EXPECT_GT(last_start_on(run, 1, 4), 500);
  }
}

TEST(Faults, WorkWaitsForAMemberThatIsDueToJoin) {
  for (const auto& run : runs_with(event("10", "fail", "0") + event("1h", "join", "1"),
                                   std::string(all_policies) + "--grid 2/2/2 --tasks 20")) {
    EXPECT_GE(std::ranges::min(run.table("tasks").numbers("start_s")), 3600);
  }
}

TEST(Faults, ARunThatCannotFinishSaysWhy) {
  EXPECT_THAT(error_of([] { runs_with(event("10", "fail", "0"), "--grid 1/2/2"); }),
              HasSubstr("no PE is left and none is due to join"));
  EXPECT_THAT(error_of([] { runs_with("seed = 1", "--grid 1/1/2 --mtbf 1000"); }),
              HasSubstr("no PE is left"));
  EXPECT_THAT(error_of([] {
                runs_with(
                    "seed = 1",
                    "--grid 1/1/2 --tasks 2 --instructions 1e4 --mtbf 100 --mttr 1 --heartbeat 5");
              }),
              HasSubstr("keep failing"));
  EXPECT_THAT(error_of([] { runs_with(event("1", "fail", "0/2"), "--grid 1/2/2"); }),
              HasSubstr("s.toml:4: target: `2` is not"));
}

TEST(Faults, ComeAtTheirRateAndAlikeForEveryPolicy) {
  const auto runs = runs_with("seed = 1",
                              "--grid 2/4/5 --tasks 20000 --load 0.5 --mtbf 900 --mttr 100 "
                              "--failure-level network --policy none,adaptive");
  const double expected = runs.at(1).summary.number("makespan_s") / 1000 * 40;
  EXPECT_NEAR(runs.at(1).summary.number("failures") / expected, 1, 0.2);
  const auto first_times = [&](int run) {
    return Numbers(runs[run].table("events").numbers("time_s").begin(),
                   runs[run].table("events").numbers("time_s").begin() + 500);
  };
  for (const auto& run : runs) ASSERT_GE(run.table("events").rows(), 500);
  EXPECT_EQ(first_times(0), first_times(1));
}

// For each PE, when it joined, left or failed. Of its events at one instant, the last counts.
using Lives = std::map<std::int64_t, std::map<double, std::string>>;

void add_event(Lives& lives, std::int64_t pe, double time_s, std::string_view action) {
  if (action == "speed") return;
  if (!lives.contains(pe) && action == "join") lives[pe][-1] = "fail";
  lives[pe][time_s] = action;
}

Lives recorded_lives(const gridcube::Run& run) {
  Lives lives;
  if (!has_events(run)) return lives;
  const Table& events = run.table("events");
  const Texts actions = events.texts("action");
  for (std::size_t row = 0; row < events.rows(); ++row)
    add_event(lives, events.integers("pe")[row], events.numbers("time_s")[row], actions[row]);
  return lives;
}

// These do not rely on what the run says of itself, and include what came before its first task.
Lives scripted_lives(std::vector<Change> changes) {
  Lives lives;
  std::ranges::stable_sort(changes, {}, &Change::at);
  for (const Change& change : changes) {
    for (PeId pe = change.pes.first; pe < change.pes.end; ++pe)
      add_event(lives, pe, to_seconds(change.at), name_of(change.action, action_names));
  }
  return lives;
}

// The tasks that ran, in whole or in part, on a PE that had failed, or started on one that had
// left.
Integers ran_while_absent(const Table& tasks, Lives lives) {
  Integers found;
  for (std::size_t task = 0; task < tasks.rows(); ++task) {
    const double start_s = tasks.numbers("start_s")[task];
    const double finish_s = tasks.numbers("finish_s")[task];
    const auto& life = lives[tasks.integers("pe")[task]];
    for (auto spell = life.begin(); spell != life.end(); ++spell) {
      const auto& [from_s, action] = *spell;
      const double until_s = std::next(spell) == life.end() ? INFINITY : std::next(spell)->first;
      if (action != "join" && start_s < until_s && from_s < (action == "fail" ? finish_s : start_s))
        found.push_back(static_cast<std::int64_t>(task));
    }
  }
  return found;
}

TEST(WholeGrid, TheCheckFindsEveryKindOfRunOnAnAbsentPe) {
  const Table tasks{"tasks",
                    {{"pe", "", Integers{0, 0, 0, 0, 0, 1, 1, 2}},
                     {"start_s", "s", Numbers{0, 5, 12, 18, 20, 5, 15, 0}},
                     {"finish_s", "s", Numbers{10, 11, 15, 22, 30, 15, 16, 5}}}};
  const Lives lives = scripted_lives(
      {{10s, Action::fail, {0, 1}}, {10s, Action::leave, {1, 2}}, {20s, Action::join, {0, 3}}});
  EXPECT_THAT(ran_while_absent(tasks, lives), ElementsAre(1, 2, 3, 6, 7));
}

void expect_nothing_ran_while_failed(const Scenario& scenario, const gridcube::Run& run) {
  for (const Lives& lives : {recorded_lives(run), scripted_lives(scenario.faults.changes)})
    EXPECT_THAT(ran_while_absent(run.table("tasks"), lives), testing::IsEmpty());
}

TEST(WholeGrid, LosesNothingAndEndsUnderRandomFaults) {
  for (const std::uint64_t seed : test_seeds(500)) {
    const Scenario scenario = random_scenario(seed);
    for (const char* policy : {"none", "hierarchical", "adaptive", "central", "stealing"}) {
      SCOPED_TRACE(fmt::format("GRIDCUBE_SEEDS={}, policy {}", seed, policy));
      ASSERT_EQ(error_of([&] {
                  const auto run = virtual_run(scenario, policy);
                  expect_sound_schedule(run);
                  expect_nothing_ran_while_failed(scenario, run);
                  expect_counters_agree(run);
                }),
                "no error");
      if (HasFailure()) return;
    }
  }
}

}  // namespace gridcube::test
