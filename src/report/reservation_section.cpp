#include <algorithm>
#include <cmath>

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/statistics.hpp"
#include "report/policy_comparison.hpp"
#include "report/sections.hpp"
#include "report/time_axis.hpp"

namespace gridcube::report {
namespace {

// Some reservations around the first that was shifted.
Plot slot_diagram(const StoredRun& run) {
  constexpr std::size_t most_rows = 12;
  const Table jobs = run.read("jobs");
  const Numbers& start = jobs.numbers("start_s");
  const Numbers& first_booked = jobs.numbers("first_booked_s");
  std::vector<std::size_t> shown;
  std::size_t wanted = SIZE_MAX;
  for (std::size_t job = 0; job < jobs.rows() && shown.size() < wanted; ++job) {
    if (jobs.integers("reserved")[job] == 0) continue;
    shown.push_back(job);
    if (jobs.integers("shifts")[job] > 0)
      wanted = std::min(wanted, std::max(shown.size() + most_rows / 2, most_rows));
  }
  if (wanted == SIZE_MAX) shown.resize(std::min(shown.size(), most_rows));
  shown.erase(shown.begin(),
              shown.end() - static_cast<std::ptrdiff_t>(std::min(shown.size(), most_rows)));

  double origin_s = INFINITY;
  for (const std::size_t job : shown)
    origin_s = std::min(origin_s, jobs.numbers("earliest_s")[job]);
  Plot plot(fmt::format("Time slots ({})", clock_label(run.attributes)),
            "time after " + format_seconds(origin_s), "request (nodes)");
  std::vector<Numbers> windows;
  std::vector<Numbers> rejected;
  std::vector<Numbers> slots;
  std::vector<Numbers> shifts;
  Texts names;
  const Texts ids = jobs.texts("id");
  for (const std::size_t job : shown) {
    const auto row = static_cast<double>(names.size());
    const auto box = [&](double from_s, double to_s, double height) {
      return Numbers{from_s - origin_s, row,          from_s - origin_s,
                     to_s - origin_s,   row - height, row + height};
    };
    names.push_back(fmt::format("{:.14} ({})", ids[job], jobs.integers("nodes")[job]));
    const bool accepted = jobs.integers("accepted")[job] != 0;
    (accepted ? windows : rejected)
        .push_back(box(jobs.numbers("earliest_s")[job],
                       jobs.numbers("latest_s")[job] + jobs.numbers("limit_s")[job], 0.4));
    if (!accepted || std::isnan(start[job])) continue;
    slots.push_back(box(start[job], jobs.numbers("finish_s")[job], 0.25));
    if (jobs.integers("shifts")[job] > 0)
      shifts.push_back({first_booked[job] - origin_s, row, start[job] - first_booked[job], 0});
  }
  plot.name_tics('y', names)
      .set(fmt::format("yrange [{}:-0.6]", static_cast<double>(names.size()) - 0.4));
  double end_s = 0;
  for (const auto* boxes : {&windows, &rejected, &slots}) {
    for (const Numbers& box : *boxes) end_s = std::max(end_s, box[3]);
  }
  set_linear_time_axis(plot, "x", 0, end_s);
  return plot.add("window", windows, "with boxxyerror lc rgb '#cfe3f0'")
      .add("rejected", rejected, "with boxxyerror " + colour(3))
      .add("run", slots, "with boxxyerror " + colour(0))
      .add("shift from its first place", shifts,
           "with vectors filled size screen 0.012,25 fixed lw 2 " + colour(1));
}

Plot against_flexibility(const Runs& runs, std::string_view key, std::string_view label) {
  Plot plot(fmt::format("Against flexibility ({})", clock_label(runs[0]->attributes)),
            "flexibility (window / duration)", label);
  const Differences differences(runs, {"seed", "flexibility"});
  std::size_t series = 0;
  for (const Runs& curve : differences.groups(runs_with(runs, key))) {
    std::vector<Numbers> rows;
    for (const Runs& seeds :
         group_runs(curve, [](const Record& run) { return run.text("flexibility"); })) {
      rows.push_back(
          {seeds[0]->attributes.number("flexibility"), estimate_mean(values_of(seeds, key)).mean});
    }
    std::sort(rows.begin(), rows.end());
    if (rows.size() < 2 || series == Plot::most_series) continue;
    const std::string own = differences.name(curve[0]->attributes);
    const bool shifts = curve[0]->attributes.number("shifting") != 0;
    plot.add(!own.empty() ? own
             : shifts     ? "with shifting"
                          : "without shifting",
             rows, fmt::format("with linespoints lw 2 pt {} {}", 5 + 2 * series, colour(series)));
    ++series;
  }
  if (!key.ends_with("_s")) return plot.set("yrange [0:1<*]");
  fit_time_axis(plot, "y", values_of(runs, key));
  return plot;
}

}  // namespace

bool add_reservations(Page& page, const Runs& all, const std::string& baseline) {
  bool has_baseline = false;
  for (const Runs& runs : group_runs(runs_of_kind(all, {RunKind::schedule}),
                                     [](const Record& run) { return run.text("clock"); })) {
    page.heading(fmt::format("Scheduling ({})", clock_label(runs[0]->attributes)));
    const Differences differences(runs, {"seed"});
    const std::vector<Runs> scenarios = differences.groups(runs);
    describe_machines(page, scenarios, differences);
    describe_inputs(page, runs);
    std::vector<Texts> rows{{"scenario", "seeds", "mean wait", "utilisation", "accepted",
                             "rejected", "shifts", "violations"}};
    for (const Runs& seeds : scenarios) {
      const Record& run = seeds[0]->attributes;
      const auto mean = [&](std::string_view key) {
        return run.has(key) ? estimate_mean(values_of(seeds, key)).mean : NAN;
      };
      Texts& row = rows.emplace_back(Texts{differences.name(run), fmt::to_string(seeds.size()),
                                           format_seconds(mean("mean_wait_s")),
                                           fmt::format("{:.1f}%", 100 * mean("utilization"))});
      for (const char* key : {"accepted", "rejected", "shifts", "violations"})
        row.push_back(fmt::format("{:.0f}", mean(key)));
      const double requests = mean("accepted") + mean("rejected");
      page.finding(fmt::format(
          "{} jobs on {} nodes{} ({}) wait {} on average{}.", run.text("jobs"), run.text("nodes"),
          row[0].empty() ? "" : ", " + row[0], clock_label(run), row[2],
          requests > 0
              ? fmt::format(", and {} of {:.0f} reservations are rejected", row[5], requests)
              : ""));
    }
    page.table("Every scenario", rows);
    const bool has_policies =
        group_runs(runs, [](const Record& run) { return run.text("policy"); }).size() > 1;
    if (has_policies)
      has_baseline |= compare_policies(page, runs, {"mean_wait_s", "mean wait"}, baseline);
    if (const Runs flexible = runs_with(runs, "flexibility"); !flexible.empty()) {
      page.add(against_flexibility(flexible, "rejected", "rejected reservations"));
      page.add(against_flexibility(flexible, "best_effort_mean_wait_s", "mean best-effort wait"));
    }
    const StoredRun* busiest = std::ranges::max(runs, {}, [](const StoredRun* run) {
      return std::pair{run->attributes.number("shifts"), run->attributes.number("accepted")};
    });
    if (busiest->has("jobs") && busiest->attributes.number("accepted") > 0)
      page.add(slot_diagram(*busiest));
  }
  return has_baseline;
}

}  // namespace gridcube::report
