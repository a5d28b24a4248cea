#include "balance/balance_runs.hpp"

#include <cmath>
#include <numeric>

namespace gridcube::test {
namespace {

template <class Values>
double column_total(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

std::ptrdiff_t count_events(const Run& run, std::string_view action) {
  return has_events(run) ? std::ranges::count(run.table("events").texts("action"), action) : 0;
}

void expect_true_lengths(const Run& run) {
  if (count_events(run, "speed") > 0) return;
  const Table& tasks = run.table("tasks");
  const Numbers& speeds = run.table("pes").numbers("speed");
  const bool can_be_late = run.summary.text("clock") == "wall";
  for (std::size_t i = 0; i < tasks.rows(); ++i) {
    const double excess_s = tasks.numbers("finish_s")[i] - tasks.numbers("start_s")[i] -
                            tasks.numbers("instructions")[i] / speeds[tasks.integers("pe")[i]];
    ASSERT_TRUE(can_be_late ? excess_s > -1e-3 : std::abs(excess_s) < 1e-6)
        << "task " << i << " is off by " << excess_s << " s";
  }
}

void expect_figure(const Run& run, const char* key, double expected) {
  EXPECT_NEAR(run.summary.number(key), expected, 1e-9 * expected) << key;
}

void expect_times_agree(const Run& run) {
  const Table& tasks = run.table("tasks");
  const Table& pes = run.table("pes");
  Numbers responses_s;
  Numbers busy_s(pes.rows());
  Integers counts(pes.rows());
  for (std::size_t i = 0; i < tasks.rows(); ++i) {
    const double finish_s = tasks.numbers("finish_s")[i];
    responses_s.push_back(finish_s - tasks.numbers("submit_s")[i]);
    busy_s.at(tasks.integers("pe")[i]) += finish_s - tasks.numbers("start_s")[i];
    ++counts.at(tasks.integers("pe")[i]);
  }
  EXPECT_EQ(pes.integers("tasks"), counts);
  EXPECT_THAT(pes.numbers("busy_s"), testing::Pointwise(testing::DoubleNear(1e-5), busy_s));

  const double makespan_s =
      std::ranges::max(tasks.numbers("finish_s")) - std::ranges::min(tasks.numbers("submit_s"));
  expect_figure(run, "makespan_s", makespan_s);
  expect_figure(run, "mean_response_s", column_total(responses_s) / column_total(counts));
  expect_figure(
      run, "utilization",
      makespan_s == 0 ? 0 : column_total(busy_s) / makespan_s / run.summary.number("pes"));
  std::ranges::sort(responses_s);
  const double rank = 0.99 * (column_total(counts) - 1);
  expect_figure(run, "p99_response_s",
                std::lerp(responses_s[std::lround(std::floor(rank))],
                          responses_s[std::lround(std::ceil(rank))], rank - std::floor(rank)));
}

// Where nothing fails, a task gets away from its home only by moves, which cross what lies between.
void expect_moves_explain_places(const Run& run) {
  const Table& tasks = run.table("tasks");
  const Table& pes = run.table("pes");
  double left_network = 0;
  double left_cluster = 0;
  for (std::size_t i = 0; i < tasks.rows(); ++i) {
    const std::int64_t from = std::max<std::int64_t>(tasks.integers("home")[i], 0);
    const std::int64_t to = tasks.integers("pe")[i];
    const std::int64_t moves = tasks.integers("moves")[i];
    ASSERT_TRUE(from == to ? moves != 1 : moves > 0) << "task " << i;
    if (pes.integers("network")[from] != pes.integers("network")[to]) ++left_network;
    if (pes.integers("cluster")[from] != pes.integers("cluster")[to]) ++left_cluster;
  }
  const double across_clusters = run.summary.number("intercluster_migrations");
  EXPECT_GE(across_clusters, left_cluster);
  EXPECT_GE(across_clusters + run.summary.number("internetwork_migrations"), left_network);
}

}  // namespace

void expect_sound_schedule(const Run& run) {
  const Table& tasks = run.table("tasks");
  const Numbers& submit = tasks.numbers("submit_s");
  const Numbers& start = tasks.numbers("start_s");
  const Numbers& finish = tasks.numbers("finish_s");
  const Integers& pe = tasks.integers("pe");
  ASSERT_EQ(run.summary.number("completed"), run.summary.number("tasks"));
  std::vector<std::tuple<std::int64_t, double, double>> slots;
  for (std::size_t i = 0; i < pe.size(); ++i) {
    ASSERT_TRUE(pe[i] >= 0 && submit[i] <= start[i] && start[i] <= finish[i]) << "task " << i;
    slots.emplace_back(pe[i], start[i], finish[i]);
  }
  std::ranges::sort(slots);
  for (std::size_t i = 1; i < slots.size(); ++i) {
    ASSERT_TRUE(get<0>(slots[i - 1]) != get<0>(slots[i]) ||
                get<2>(slots[i - 1]) <= get<1>(slots[i]))
        << "PE " << get<0>(slots[i]) << " ran two tasks at " << get<1>(slots[i]);
  }
}

void expect_counters_agree(const Run& run) {
  const Table& tasks = run.table("tasks");
  const Table& pes = run.table("pes");
  const bool can_fail = run.summary.has("heartbeat_s");
  expect_times_agree(run);
  expect_figure(run, "completed", column_total(pes.integers("tasks")));
  expect_figure(run, "migrations", column_total(tasks.integers("moves")));
  expect_figure(run, "reruns", can_fail ? column_total(tasks.integers("reruns")) : 0);
  expect_figure(run, "failures", static_cast<double>(count_events(run, "fail")));
  expect_figure(run, "messages", column_total(pes.integers("messages_sent")));
  const Integers& received = pes.integers("messages_received");
  expect_figure(run, "busiest_pe_messages", static_cast<double>(std::ranges::max(received)));
  EXPECT_LE(column_total(received), run.summary.number("messages"));
  EXPECT_LE(run.summary.number("reports"), run.summary.number("messages"));
  if (!can_fail) expect_moves_explain_places(run);
}

std::string event(const char* at, const char* action, const char* target, const char* more) {
  return fmt::format("[[event]]\nat = '{}'\naction = '{}'\ntarget = '{}'\n{}\n", at, action, target,
                     more);
}

std::vector<Run> runs_with(const std::string& scenario, const std::string& options,
                           const std::string& clock) {
  const Scratch scratch;
  auto runs = balance_runs(fmt::format("--scenario {} {} --clock {}",
                                       scratch.write("s.toml", scenario).string(), options, clock));
  EXPECT_EQ(runs.empty(), !world().is_root());
  for (const Run& run : runs) {
    SCOPED_TRACE(run.summary.text("policy"));
    expect_sound_schedule(run);
    expect_true_lengths(run);
    expect_counters_agree(run);
  }
  return runs;
}

}  // namespace gridcube::test
