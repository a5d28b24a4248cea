#pragma once

#include <algorithm>

#include "gridcube/balance/balance.hpp"
#include "support/support.hpp"

namespace gridcube::test {

inline std::vector<Run> balance_runs(const std::string& options) {
  return runs_of(balance::compare_policies, balance::parameters(), options);
}

inline std::vector<Run> virtual_balance(const std::string& options) {
  return balance_runs(options + " --clock virtual");
}

// Over the runs of one policy.
inline double mean_of(const std::vector<Run>& runs, std::string_view policy, std::string_view key) {
  double sum = 0;
  int count = 0;
  for (const Run& run : runs) {
    if (run.summary.text("policy") != policy) continue;
    sum += run.summary.number(key);
    ++count;
  }
  return sum / count;
}

// Every task ran once, not before it was submitted, and no PE ran two at a time.
inline void expect_sound_schedule(const Run& run) {
  const Table& tasks = run.table("tasks");
  const Numbers& submit = tasks.numbers("submit_s");
  const Numbers& start = tasks.numbers("start_s");
  const Numbers& finish = tasks.numbers("finish_s");
  const Integers& pe = tasks.integers("pe");
  ASSERT_EQ(run.summary.number("completed"), run.summary.number("tasks"));
  ASSERT_EQ(pe.size(), run.summary.number("tasks"));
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

}  // namespace gridcube::test
