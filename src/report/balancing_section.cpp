#include <algorithm>
#include <cmath>

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/statistics.hpp"
#include "report/policy_comparison.hpp"
#include "report/sections.hpp"
#include "report/time_axis.hpp"

namespace gridcube::report {
namespace {

std::vector<Runs> by_policy(const Runs& runs) {
  return group_runs(runs, [](const Record& run) { return run.text("policy"); });
}

Estimate mean_of(const Runs& runs, std::string_view key) {
  return estimate_mean(values_of(runs, key));
}

Plot transfer_plot(const Runs& scenario) {
  Plot plot(fmt::format("Transfers by level ({})", clock_label(scenario[0]->attributes)), "",
            "moves of a task");
  Texts names;
  std::array<std::vector<Numbers>, 3> bars;
  for (const Runs& seeds : by_policy(scenario)) {
    const double networks = mean_of(seeds, "internetwork_migrations").mean;
    const double clusters = mean_of(seeds, "intercluster_migrations").mean;
    const std::array moves{mean_of(seeds, "migrations").mean - networks - clusters, networks,
                           clusters};
    for (int level = 0; level < 3; ++level)
      bars[level].push_back(
          {static_cast<double>(names.size()) + (level - 1) * 0.27, moves[level], 0.27});
    names.push_back(seeds[0]->attributes.text("policy"));
  }
  constexpr std::array labels{"inside a network", "between networks", "between clusters"};
  for (int level = 0; level < 3; ++level)
    plot.add(labels[level], bars[level], "with boxes " + colour(level));
  if (names.size() > 3) plot.set("xtics rotate by 25 right");
  return plot.name_tics('x', names)
      .set("yrange [0:1<*]")
      .set(fmt::format("xrange [-0.6:{}]", static_cast<double>(names.size()) - 0.4));
}

// The mean load in a fixed number of cells, however large the run.
class LoadMap {
 public:
  static constexpr int columns = 150;

  LoadMap(const StoredRun& run, double span_s)
      : pes_(run.attributes.number("pes")),
        rows_(static_cast<int>(std::min(pes_, 125.0))),
        step_s_(span_s / columns),
        cells_(rows_ * columns) {
    const Table loads = run.read("loads");
    const Numbers& times = loads.numbers("time_s");
    const Numbers& values = loads.numbers("load_s");
    const Integers& pe = loads.integers("pe");
    origin_s_ = times.empty() ? 0 : std::ranges::min(times);
    for (std::size_t i = 0; i < times.size(); ++i) {
      const double until_s =
          i + 1 < times.size() && pe[i + 1] == pe[i] ? times[i + 1] : origin_s_ + span_s;
      const auto row =
          std::clamp(static_cast<int>(static_cast<double>(pe[i]) * rows_ / pes_), 0, rows_ - 1);
      // Between samples a PE works its load off.
      for (int column =
               static_cast<int>(std::clamp((times[i] - origin_s_) / step_s_, 0.0, 1.0 * columns));
           column < columns && middle_s(column) < until_s; ++column) {
        if (middle_s(column) >= times[i])
          cells_[row * columns + column] +=
              std::max(values[i] - (middle_s(column) - times[i]), 0.0);
      }
    }
  }

  std::vector<Numbers> pixels() const {
    std::vector<Numbers> all;
    // gnuplot needs two rows to size them.
    for (int row = 0, shown = std::max(rows_, 2); row < shown; ++row) {
      const int own = std::min(row, rows_ - 1);
      const double members = std::ceil((own + 1) * pes_ / rows_) - std::ceil(own * pes_ / rows_);
      for (int column = 0; column < columns; ++column)
        all.push_back({middle_s(column) - origin_s_, (row + 0.5) * pes_ / shown - 0.5,
                       cells_[own * columns + column] / members});
    }
    return all;
  }

  double origin_s() const { return origin_s_; }

 private:
  double middle_s(int column) const { return origin_s_ + (column + 0.5) * step_s_; }

  double pes_;
  int rows_;
  double step_s_;
  double origin_s_ = 0;
  Numbers cells_;
};

// Each has its own scales, since a policy may take a hundredth of another's time. Idle is white.
Plot heat_map(const StoredRun& run) {
  const double span_s = run.attributes.number("makespan_s");
  const LoadMap map(run, span_s);
  std::vector<Numbers> pixels = map.pixels();
  const double highest_s =
      std::ranges::max(pixels, {}, [](const Numbers& pixel) { return pixel[2]; })[2];
  if (highest_s == 0) return {"", "", ""};
  for (Numbers& pixel : pixels) pixel[2] = pixel[2] > 0 ? std::max(pixel[2], highest_s / 300) : NAN;
  Plot plot(fmt::format("Load per PE under {} ({})", run.attributes.text("policy"),
                        clock_label(run.attributes)),
            "time since the first task", "PE");
  plot.set(heat_palette)
      .unset("grid")
      .set("cblabel 'work to do'")
      .set("cbtics nomirror")
      .set("rmargin at screen 0.74")
      .set(fmt::format("yrange [-0.5:{}]", run.attributes.number("pes") - 0.5));
  set_linear_time_axis(plot, "x", 0, span_s);
  fit_time_axis(plot, "cb", {highest_s / 300, highest_s});
  plot.add("", pixels, "with image");
  if (!run.has("events")) return plot;
  const Table events = run.read("events");
  const Texts actions = events.texts("action");
  for (const auto& [action, mark] : {std::pair{"fail", "pt 13 lc rgb '#ff8c42'"},
                                     {"join", "pt 9 lc rgb '#56B4E9'"},
                                     {"leave", "pt 11 lc rgb '#CC79A7'"}}) {
    std::vector<Numbers> marks;
    for (std::size_t i = 0; i < actions.size(); i += 1 + actions.size() / 600) {
      if (actions[i] == action)
        marks.push_back({events.numbers("time_s")[i] - map.origin_s(),
                         static_cast<double>(events.integers("pe")[i])});
    }
    plot.add(action, marks, fmt::format("with points ps 0.7 {}", mark));
  }
  return plot;
}

void add_scenario_rows(Page& page, std::vector<Texts>& rows, const Runs& scenario,
                       const std::string& name) {
  std::string finding;
  for (const Runs& seeds : by_policy(scenario)) {
    const Record& run = seeds[0]->attributes;
    const double response_s = mean_of(seeds, "mean_response_s").mean;
    std::string gain;
    if (runs_with(seeds, "gain_percent").size() == seeds.size() && run.text("policy") != "none") {
      const Estimate estimate = mean_of(seeds, "gain_percent");
      gain = fmt::format("{:.1f}%{}", estimate.mean,
                         estimate.margin ? fmt::format(" ± {:.1f}", *estimate.margin) : "");
    }
    finding +=
        fmt::format("{}{} under {}{}", finding.empty() ? "" : ", ", format_seconds(response_s),
                    run.text("policy"), gain.empty() ? "" : " (a gain of " + gain + ")");
    rows.push_back({name, run.text("policy"), fmt::to_string(seeds.size()),
                    format_seconds(response_s), gain,
                    run.text("policy") == "hierarchical" ? run.text("paper_gain_percent") : "",
                    format_seconds(mean_of(seeds, "comm_cost_s").mean),
                    fmt::format("{:.0f}", mean_of(seeds, "reruns").mean)});
  }
  const Record& run = scenario[0]->attributes;
  const bool fitted = run.has("fitted") && run.number("fitted") != 0;
  page.finding(fmt::format("With {} tasks on {} PEs{}{} ({}), the mean response is {}.",
                           run.text("tasks"), run.text("pes"),
                           fitted ? " of the fitted scenario" : "", name.empty() ? "" : ", " + name,
                           clock_label(run), finding));
}

}  // namespace

bool add_balancing(Page& page, const Runs& all, const std::string& baseline) {
  bool has_baseline = false;
  for (const Runs& runs : group_runs(runs_of_kind(all, {RunKind::balance}),
                                     [](const Record& run) { return run.text("clock"); })) {
    page.heading(fmt::format("Balancing ({})", clock_label(runs[0]->attributes)));
    const Differences differences(runs, {"seed", "policy"});
    const std::vector<Runs> scenarios = differences.groups(runs);
    describe_machines(page, scenarios, differences);
    describe_inputs(page, runs);
    std::vector<Texts> rows{{"scenario", "policy", "seeds", "mean response",
                             "gain, with its 95% interval", "the paper's (%)", "communication cost",
                             "reruns"}};
    for (const Runs& scenario : scenarios)
      add_scenario_rows(page, rows, scenario, differences.name(scenario[0]->attributes));
    page.paragraph(fmt::format(
        "{}Tasks that wait at a manager, as under adaptive and central, are in no PE's load.",
        scenarios.size() > 1
            ? fmt::format("Transfers and loads are those of the first scenario, {}. ",
                          differences.name(scenarios[0][0]->attributes))
            : ""));
    page.table("Every scenario and policy", rows);
    has_baseline |= compare_policies(page, runs, {"mean_response_s", "mean response"}, baseline);
    if (std::ranges::max(values_of(scenarios[0], "migrations")) > 0)
      page.add(transfer_plot(scenarios[0]));
    for (const Runs& seeds : by_policy(scenarios[0])) {
      if (seeds[0]->attributes.number("makespan_s") > 0 && seeds[0]->has("loads"))
        page.add(heat_map(*seeds[0]));
    }
  }
  return has_baseline;
}

void add_farms(Page& page, const Runs& all) {
  const Runs farms = runs_of_kind(all, {RunKind::farm});
  if (!farms.empty()) page.heading("Farms (measured, wall clock)");
  for (std::size_t shown = 0; const StoredRun* farm : farms) {
    const Record& run = farm->attributes;
    std::string text = fmt::format(
        "Of {} commands on {} ranks ({}), {} succeeded, {} failed and {} were done before.",
        run.text("commands"), run.text("ranks"), clock_label(run), run.text("succeeded"),
        run.text("failed"), run.text("resumed"));
    const double span_s = run.has("makespan_s") ? run.number("makespan_s") : 0;
    if (span_s > 0)
      text += fmt::format(" They took {}, and kept the ranks {:.0f}% busy.", format_seconds(span_s),
                          100 * run.number("utilization"));
    page.finding(text);
    page.paragraph(text);
    if (span_s > 0 && farm->has("loads") && ++shown <= Plot::most_series) page.add(heat_map(*farm));
  }
}

}  // namespace gridcube::report
