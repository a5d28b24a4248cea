// `none` is what gains are measured against, so no failure may make it balance.
#include <map>
#include <set>

#include "balance/balance_runs.hpp"
#include "balance/random_scenario.hpp"

namespace gridcube::test {

// For each home, the PEs on which its tasks ran.
std::map<std::int64_t, std::set<std::int64_t>> places_by_home(const Run& run) {
  const Table& tasks = run.table("tasks");
  std::map<std::int64_t, std::set<std::int64_t>> places;
  for (std::size_t i = 0; i < tasks.rows(); ++i)
    places[tasks.integers("home")[i]].insert(tasks.integers("pe")[i]);
  return places;
}

void expect_all_ran_at_home(const Run& run) {
  EXPECT_EQ(run.table("tasks").integers("pe"), run.table("tasks").integers("home"));
  EXPECT_EQ(run.summary.number("migrations") + run.summary.number("comm_cost_s"), 0);
}

// Each PE on its own, taking its tasks in turn and starting again after each failure. The tasks
// are listed in the order of their submit times.
std::pair<Numbers, Integers> finishes_and_reruns_in_isolation(const Run& run) {
  const Table& tasks = run.table("tasks");
  const Table& events = run.table("events");
  const Numbers& speeds = run.table("pes").numbers("speed");
  // A failure, its repair, the next failure, and so on.
  std::vector<Numbers> times_s(speeds.size());
  for (std::size_t row = 0; row < events.rows(); ++row)
    times_s[events.integers("pe")[row]].push_back(events.numbers("time_s")[row]);

  Numbers free_s(speeds.size());
  Numbers finishes_s;
  Integers reruns(tasks.rows());
  for (std::size_t task = 0; task < tasks.rows(); ++task) {
    const std::int64_t pe = tasks.integers("home")[task];
    const double length_s = tasks.numbers("instructions")[task] / speeds[pe];
    double start_s = std::max(free_s[pe], tasks.numbers("submit_s")[task]);
    for (std::size_t failure = 0; failure + 1 < times_s[pe].size(); failure += 2) {
      if (times_s[pe][failure] >= start_s + length_s) break;
      if (times_s[pe][failure] > start_s) ++reruns[task];
      start_s = std::max(start_s, times_s[pe][failure + 1]);
    }
    finishes_s.push_back(free_s[pe] = start_s + length_s);
  }
  return {finishes_s, reruns};
}

TEST(None, EachPeWorksAloneThroughFailuresOfAnyLevel) {
  const auto runs =
      runs_with("seed = 1",
                "--grid 2/2/3 --tasks 200 --load 0.8 --homes skewed --policy none "
                "--mtbf 300 --mttr 1,200 --failure-level pe,network,cluster --seed 1..4");
  ASSERT_EQ(runs.size(), 24);
  for (const auto& run : runs) {
    expect_all_ran_at_home(run);
    const auto [finishes_s, reruns] = finishes_and_reruns_in_isolation(run);
    const Table& tasks = run.table("tasks");
    EXPECT_THAT(tasks.numbers("finish_s"),
                testing::Pointwise(testing::DoubleNear(1e-6), finishes_s));
    EXPECT_EQ(tasks.integers("reruns"), reruns);
  }
}

TEST(None, TasksWaitForAHomeThatFailsLeavesOrHasYetToJoin) {
  const auto finishes = [](const std::string& events) {
    const auto run =
        runs_with(events + event("1d", "join", "0/0/0"),
                  "--grid 1/1/3 --speed 1 --tasks 3 --instructions 10 --homes one --policy none")
            .at(0);
    expect_all_ran_at_home(run);
    return run.table("tasks").numbers("finish_s");
  };
  EXPECT_THAT(finishes(event("15", "fail", "0/0/0")), ElementsAre(10, 86'410, 86'420));
  EXPECT_THAT(finishes(event("15", "leave", "0/0/0")), ElementsAre(10, 20, 86'410));
  EXPECT_THAT(finishes(event("15", "leave", "0/0/0") + event("17", "join", "0/0/0")),
              ElementsAre(10, 20, 30));
  EXPECT_THAT(finishes(""), ElementsAre(86'410, 86'420, 86'430));
}

TEST(None, AHomeThatNeverReturnsHasOneSubstitute) {
  using Places = std::set<std::int64_t>;
  for (const char* action : {"fail", "leave"}) {
    // PE 0 hosts every manager, and the last network's substitute has to come from the front.
    const auto run = runs_with(event("50", action, "0/0/0") + event("50", action, "1/1"),
                               "--grid 2/2/2 --tasks 400 --load 0.9 --policy none")
                         .at(0);
    const std::map<std::int64_t, std::int64_t> substitutes{{0, 1}, {6, 1}, {7, 1}};
    for (auto [home, places] : places_by_home(run)) {
      places.erase(home);
      EXPECT_EQ(places, substitutes.contains(home) ? Places{substitutes.at(home)} : Places{})
          << action << ", home " << home;
    }
    EXPECT_EQ(run.summary.number("migrations") + run.summary.number("duplicates"), 0);
  }
}

TEST(None, ASubstituteThatIsLostPassesEverythingOn) {
  const auto run = runs_with(event("15", "fail", "0/0/0") + event("85", "fail", "0/0/1"),
                             "--grid 1/1/4 --speed 1 --tasks 6 --instructions 10 --homes one "
                             "--heartbeat 10 --policy none")
                       .at(0);
  EXPECT_THAT(run.table("tasks").integers("pe"), ElementsAre(0, 1, 2, 2, 2, 2));
}

TEST(None, ATaskWithNoHomeIsPlacedOnlyOnce) {
  const std::string options =
      "--grid 2/2/2 --tasks 200 --homes root --estimate-error 10 --policy none";
  const auto steady = runs_with("seed = 1", options).at(0);
  const auto failing =
      runs_with(event("50", "fail", "0") + event("500", "join", "0"), options).at(0);
  for (const char* column : {"pe", "moves"})
    EXPECT_EQ(failing.table("tasks").integers(column), steady.table("tasks").integers(column));
  EXPECT_GT(failing.summary.number("mean_response_s"), steady.summary.number("mean_response_s"));
}

TEST(None, NoTaskLeavesAHomeThatReturnsUnderRandomFaults) {
  for (const std::uint64_t seed : test_seeds(300)) {
    const balance::Scenario scenario = random_scenario(seed);
    for (const auto& task : balance::run(world(), {scenario, "none"}).completions) {
      const PeId home = scenario.workload.tasks[task.index].home;
      ASSERT_TRUE(home == no_home || (task.pe == home && task.moves == 0))
          << "GRIDCUBE_SEEDS=" << seed << ", task " << task.index;
    }
  }
}

TEST(None, HeartbeatsChangeNothingWhereEveryHomeReturns) {
  for (const std::uint64_t seed : test_seeds(200)) {
    balance::Scenario scenario = random_scenario(seed);
    if (!scenario.faults.need_heartbeats()) continue;
    for (TaskSpec& task : scenario.workload.tasks) task.home = std::max(task.home, 0);
    const auto quiet = virtual_run(scenario, "none");
    scenario.faults.heartbeat = std::chrono::seconds{3};
    const auto watched = virtual_run(scenario, "none");
    SCOPED_TRACE(fmt::format("GRIDCUBE_SEEDS={}", seed));
    ASSERT_EQ(quiet.summary.number("messages"), 0);
    ASSERT_EQ(quiet.table("tasks"), watched.table("tasks"));
  }
}

TEST(None, FailuresDoNotHelpItOnTheLcgTrace) {
  const std::string trace = data_file("LCG-2005.swf.gz");
  SKIP_WITHOUT(trace);
  const std::string options =
      fmt::format("--workload {} --platform {} --limit 8000 --load 0.7 --policy none", trace,
                  data_file("g5k.xml"));
  const auto steady = virtual_balance(options).at(0);
  const auto failing = virtual_balance(options + " --mtbf 2d --mttr 1h").at(0);
  expect_all_ran_at_home(failing);
  EXPECT_GT(failing.summary.number("mean_response_s"), steady.summary.number("mean_response_s"));
}

TEST(NoneOnRanks, RealRanksWaitForTheirHomeOrUseItsSubstitute) {
  const int ranks = world().size();
  const std::string options = fmt::format(
      "--grid 1/1/{} --speed 1 --tasks 6 --instructions 10 --homes one --time-scale 500 --policy "
      "none",
      ranks);
  const std::string failure = event("15", "fail", "0/0/0");
  for (const auto& run : runs_with(failure + event("200", "join", "0/0/0"), options, "wall")) {
    expect_all_ran_at_home(run);
    EXPECT_GE(run.summary.number("makespan_s"), 240);
  }
  if (ranks == 1) return;
  for (const auto& run : runs_with(failure, options, "wall")) {
    EXPECT_THAT(run.table("tasks").integers("pe"),
                AllOf(testing::Each(testing::Le(1)), testing::Contains(1)));
    EXPECT_EQ(run.summary.number("migrations"), 0);
  }
}

}  // namespace gridcube::test
