#pragma once

#include <algorithm>

#include "gridcube/balance/balance.hpp"
#include "support/support.hpp"

namespace gridcube::test {

inline std::vector<Run> balance_runs(const std::string& options) {
  return runs_of(balance::subject(), options);
}

inline std::vector<Run> virtual_balance(const std::string& options) {
  return balance_runs(options + " --clock virtual");
}

inline Run virtual_run(const balance::Scenario& scenario, std::string_view policy) {
  return to_run(world(), scenario, balance::run(world(), {scenario, std::string(policy)}));
}

inline bool has_events(const Run& run) {
  return std::ranges::count(run.tables, "events", &Table::name) > 0;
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

// Every task ran, not before it was submitted, and no PE ran two at a time.
void expect_sound_schedule(const Run& run);

// Every figure of the summary that the tables also give is what they give.
void expect_counters_agree(const Run& run);

// One of a scenario file's events.
std::string event(const char* at, const char* action, const char* target, const char* more = "");

// Runs a scenario file with this text, and checks each run's schedule, lengths and counters.
std::vector<Run> runs_with(const std::string& scenario, const std::string& options,
                           const std::string& clock = "virtual");

}  // namespace gridcube::test
