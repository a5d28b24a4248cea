#include <algorithm>
#include <set>

#include "cli/input_caption.hpp"
#include "cli/run_output.hpp"
#include "cli/text_table.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/reserve/schedule.hpp"

namespace gridcube::cli {
namespace {

Texts schedule_caption(std::span<const Record> runs) {
  Texts lines;
  if (runs[0].text("clock") == "wall") {
    lines.push_back(fmt::format(
        "Wall clock: starts and ends measured on {}. Work is slept through.\n"
        "Times are scenario seconds, {} to a real second; jobs started {} later than planned.",
        describe_ranks(runs), span_of(runs, "time_scale"),
        span_of(runs, "mean_start_delay_s", format_seconds)));
  } else {
    lines.emplace_back("Virtual clock: all times are emulated.");
  }
  lines.push_back(
      fmt::format("{} jobs on {} nodes.", span_of(runs, "jobs"), span_of(runs, "nodes")));
  add_input_caption(lines, runs);
  if (const std::string recorded = span_of(runs, "recorded_mean_wait_s", format_seconds);
      !recorded.empty()) {
    lines.push_back(
        fmt::format("On the real machine, by the trace, the mean wait was {}.", recorded));
  }
  return lines;
}

// The same jobs with no reservations. That is always emulated.
Record unreserved_row(const Record& run) {
  Record row;
  for (const Record::Field& field : run.fields()) {
    if (!field.key.ends_with("wait_s") && !field.key.starts_with("rejected"))
      row.set(field.key, field.value);
  }
  for (const char* key : {"mean_wait_s", "mean_bounded_slowdown", "utilization"})
    row.set(key, run[fmt::format("unreserved_{}", key)]);
  for (const char* key : {"accepted", "shifts", "violations", "expected_violations", "flexibility",
                          "option_notice", "option_placement", "option_search_steps"})
    row.set(key, Value{});
  return row.set("reserved", 0)
      .set("clock", "virtual")
      .set("best_effort_mean_wait_s", row["mean_wait_s"])
      .set("recorded_mean_wait_s", run["recorded_mean_wait_s"]);
}

void print_schedule(std::span<const Record> runs) {
  std::vector<Record> rows;
  std::set<Texts> baselines;
  for (Record run : runs) {
    if (!run.has("option_mtbf")) run.set("violations", Value{});
    if (run.number("accepted") + run.number("rejected") == 0) {
      for (const char* key :
           {"accepted", "rejected", "rejected_node_hours", "shifts", "best_effort_mean_wait_s"})
        run.set(key, Value{});
    }
    const bool is_new =
        run.has("reserved") &&
        baselines.insert({run.text("policy"), run.text("seed"), run.text("unreserved_mean_wait_s")})
            .second;
    if (is_new) rows.push_back(unreserved_row(run));
    rows.push_back(run);
  }
  std::vector<const Parameter*> swept;
  for (const Parameter* parameter : reserve::parameters()) {
    const std::string key = option_key(*parameter);
    if (std::ranges::any_of(runs,
                            [&](const Record& run) { return run.text(key) != runs[0].text(key); }))
      swept.push_back(parameter);
  }
  print_tables(rows, swept,
               {{"policy", "policy"},
                {"reserved", "reserved"},
                {"flexibility", "flexibility"},
                {"mean wait", "mean_wait_s", format_seconds},
                {"best-effort", "best_effort_mean_wait_s", format_seconds},
                {"reserved", "reserved_mean_wait_s", format_seconds},
                {"rejected", "rejected_mean_wait_s", format_seconds},
                {"slowdown", "mean_bounded_slowdown", decimals(1)},
                {"utilisation", "utilization", decimals(1, "%", 100)},
                {"accepted", "accepted", decimals(0)},
                {"rejected", "rejected", decimals(0)},
                {"node-hours", "rejected_node_hours", decimals(0)},
                {"shifts", "shifts", decimals(0)},
                {"violations", "violations", decimals(0)},
                {"expected", "expected_violations", decimals(1)}},
               schedule_caption);
}

}  // namespace

Command schedule_command() {
  return sweep_command(reserve::subject(),
                       "Replay jobs through a batch queue and flexible reservations",
                       print_schedule);
}

}  // namespace gridcube::cli
