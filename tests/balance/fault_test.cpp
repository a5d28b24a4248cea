#include <cstdlib>

#include "balance/balance_runs.hpp"

namespace gridcube::test {

using namespace balance;
using namespace std::chrono_literals;

constexpr auto all_policies = "--policy none,hierarchical,adaptive,central,stealing ";

std::string event(const char* at, const char* action, const char* target, const char* more = "") {
  return fmt::format("[[event]]\nat = '{}'\naction = '{}'\ntarget = '{}'\n{}\n", at, action, target,
                     more);
}

std::vector<gridcube::Run> runs_with(const std::string& scenario, const std::string& options) {
  const Scratch scratch;
  auto runs = virtual_balance(
      fmt::format("--scenario {} {}", scratch.write("s.toml", scenario).string(), options));
  std::ranges::for_each(runs, expect_sound_schedule);
  return runs;
}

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
  EXPECT_EQ(first_times(0), first_times(1));
}

// A spell of faults, after which everyone joins again.
void add_random_faults(Scenario& scenario, Random& random) {
  const auto one_in = [&](int chances) { return random.below(chances) == 0; };
  const Grid& grid = scenario.grid;
  for (int changes = 1 + random.below(14); changes > 0; --changes) {
    const Level level{random.below(4)};
    scenario.faults.changes.push_back(
        {one_in(2) ? 10s * random.below(15) : 1ms * random.below(150'000), Action{random.below(4)},
         grid.members(level, random.below(grid.groups(level))), 0.2 + 2 * random.uniform()});
  }
  scenario.faults.changes.push_back({one_in(2) ? 151s : 400s, Action::join, {0, grid.pes()}});
  // Or members with no other event would be absent until then.
  if (!one_in(6))
    scenario.faults.changes.insert(scenario.faults.changes.begin(),
                                   {0s, Action::join, {0, grid.pes()}});
  if (one_in(4))
    scenario.faults = {scenario.faults.changes, Level{random.below(3)}, 400s,
                       1s * (1 + random.below(40))};
}

Shape random_shape(Random& random) {
  Shape shape(1 + random.below(3));
  for (auto& cluster : shape) {
    cluster.resize(1 + random.below(3));
    for (auto& pes : cluster) pes = 1 + random.below(4);
  }
  return shape;
}

Scenario random_scenario(std::uint64_t seed) {
  Random random(seed, Stream::test);
  const auto one_in = [&](int chances) { return random.below(chances) == 0; };
  Scenario scenario{.grid = Grid(random_shape(random)),
                    .order = one_in(2) ? Order::fifo : Order::shortest,
                    .estimate_error = one_in(3) ? 3.0 : 1.0,
                    .seed = seed};
  Grid& grid = scenario.grid;
  for (double& speed : grid.speeds) speed = 0.2 + 2 * random.uniform();
  for (Link& link : grid.links.values)
    link = {one_in(4) ? 0ms : 1ms * (1 + random.below(300)), one_in(3) ? 1e4 : 1e8};

  const int spread_s = one_in(3) ? 1 : 200;
  scenario.workload.tasks.resize(1 + random.below(120));
  for (TaskSpec& task : scenario.workload.tasks) {
    task = {1s * random.below(spread_s),
            one_in(20) ? 0.0 : 1.0 + random.below(one_in(10) ? 60 : 12), one_in(10) ? 100'000 : 100,
            one_in(8) ? 1 : 0, one_in(4) ? no_home : random.below(one_in(2) ? 1 : grid.pes())};
  }
  scenario.tuning = default_tuning(grid, scenario.workload);
  if (one_in(8)) return scenario;

  add_random_faults(scenario, random);
  return scenario;
}

void expect_nothing_ran_while_failed(const gridcube::Run& run) {
  if (run.summary.number("failures") == 0) return;
  const Table& events = run.table("events");
  const Table& tasks = run.table("tasks");
  const auto& actions = std::get<Texts>(events.columns.back().values);
  for (std::size_t event = 0; event < actions.size(); ++event) {
    if (actions[event] != "fail") continue;
    const double time_s = events.numbers("time_s")[event];
    const std::int64_t pe = events.integers("pe")[event];
    const Integers& pes = tasks.integers("pe");
    for (std::size_t task = 0; task < pes.size(); ++task) {
      ASSERT_FALSE(pes[task] == pe && tasks.numbers("start_s")[task] < time_s &&
                   time_s < tasks.numbers("finish_s")[task])
          << "task " << task;
    }
  }
}

// GRIDCUBE_SEEDS=FIRST..LAST replays a failure, or tries more.
TEST(WholeGrid, LosesNothingAndEndsUnderRandomFaults) {
  const char* seeds = std::getenv("GRIDCUBE_SEEDS");
  for (const Settings& point : Settings{}
                                   .set(seed_parameter, seeds == nullptr ? "1..500" : seeds)
                                   .sweep(std::array{&seed_parameter})) {
    const Scenario scenario = random_scenario(point.seed());
    for (const char* policy : {"none", "hierarchical", "adaptive", "central", "stealing"}) {
      SCOPED_TRACE(fmt::format("GRIDCUBE_SEEDS={}, policy {}", point.seed(), policy));
      EXPECT_EQ(error_of([&] {
                  const auto run = run_policy(world(), scenario, policy, {});
                  expect_sound_schedule(run);
                  expect_nothing_ran_while_failed(run);
                }),
                "no error");
    }
  }
}

}  // namespace gridcube::test
