#include "report/policy_comparison.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "gridcube/core/statistics.hpp"
#include "gridcube/core/text.hpp"
#include "report/labels.hpp"
#include "report/time_axis.hpp"

namespace gridcube::report {
namespace {

constexpr std::size_t most_scenarios = 8;

// By policy and then by seed.
using Results = std::map<std::string, std::map<std::string, double>>;

struct Scenario {
  std::string name;
  Results results;
};

struct Interval {
  double middle = 0;
  double low = 0;
  double high = 0;
  std::size_t seeds = 0;
};

std::optional<Interval> mean_over_seeds(const Results& results, const std::string& policy) {
  if (!results.contains(policy)) return std::nullopt;
  Numbers values;
  for (const auto& [seed, value] : results.at(policy)) values.push_back(value);
  const auto [mean, margin] = estimate_mean(values);
  // No time is below 0, and an axis may be logarithmic.
  const double low = mean - margin.value_or(0);
  return Interval{mean, low > 0 ? low : std::ranges::min(values), mean + margin.value_or(0),
                  values.size()};
}

// One seed gives both the same work, so its ratio is far steadier than either time.
std::optional<Interval> paired_ratio(const Results& results, const std::string& policy,
                                     const std::string& baseline) {
  if (policy == baseline || !results.contains(policy) || !results.contains(baseline))
    return std::nullopt;
  Numbers logarithms;
  for (const auto& [seed, value] : results.at(policy)) {
    const auto other = results.at(baseline).find(seed);
    if (other == results.at(baseline).end()) continue;
    if (value <= 0 || other->second <= 0) return std::nullopt;
    logarithms.push_back(std::log(value / other->second));
  }
  if (logarithms.empty()) return std::nullopt;
  const auto [mean, margin] = estimate_mean(logarithms);
  return Interval{std::exp(mean), std::exp(mean - margin.value_or(0)),
                  std::exp(mean + margin.value_or(0)), logarithms.size()};
}

// A row for each scenario with a mark for each policy, or of one scenario a row for each policy.
// Gives the ends of all the intervals.
template <class IntervalOf>
Numbers add_marks(Plot& plot, std::span<const Scenario> scenarios, const Texts& policies,
                  IntervalOf interval_of) {
  const bool is_single = scenarios.size() == 1;
  Numbers ends;
  Texts rows;
  for (std::size_t series = 0; series < policies.size(); ++series) {
    std::vector<Numbers> marks;
    for (std::size_t row = 0; row < scenarios.size(); ++row) {
      const std::optional<Interval> interval =
          interval_of(scenarios[row].results, policies[series]);
      if (!interval) continue;
      const double within =
          0.7 * ((static_cast<double>(series) + 0.5) / static_cast<double>(policies.size()) - 0.5);
      marks.push_back(
          {interval->middle,
           is_single ? static_cast<double>(rows.size()) : static_cast<double>(row) + within,
           interval->low, interval->high});
      ends.insert(ends.end(), {interval->low, interval->high});
      if (is_single) rows.push_back(policies[series]);
    }
    plot.add(is_single ? "" : policies[series], marks,
             fmt::format("with xerrorbars pt {} ps 0.7 lw 1.5 {}", 5 + 2 * (series % 5),
                         colour(series)));
  }
  for (std::size_t row = 0; row < scenarios.size() && !is_single; ++row)
    rows.push_back(scenarios[row].name);
  plot.name_tics('y', rows)
      .set("ytics font ',12' scale 0")
      .set("errorbars 0.4")
      .set("grid noytics");
  for (std::size_t row = 1; row < scenarios.size(); ++row)
    plot.set(
        fmt::format("arrow from graph 0, first {0} to graph 1, first {0} nohead lc rgb '#dddddd'",
                    static_cast<double>(row) - 0.5));
  plot.set(fmt::format("yrange [{}:-0.5]", static_cast<double>(rows.size()) - 0.5));
  return ends;
}

Plot time_plot(std::span<const Scenario> scenarios, const Texts& policies, const Measure& measure,
               const std::string& clock) {
  Plot plot(fmt::format("Policies, with 95% intervals over the seeds ({})", clock), measure.name,
            "");
  fit_time_axis(plot, "x", add_marks(plot, scenarios, policies, mean_over_seeds));
  return plot;
}

Plot ratio_plot(std::span<const Scenario> scenarios, const Texts& policies, const Measure& measure,
                const std::string& clock, const std::string& baseline) {
  Plot plot(fmt::format("Policies against {}, paired by seed ({})", baseline, clock),
            fmt::format("{} / that under {}", measure.name, baseline), "");
  Numbers ends =
      add_marks(plot, scenarios, policies, [&](const Results& results, const std::string& policy) {
        return paired_ratio(results, policy, baseline);
      });
  ends.push_back(1);
  const auto [least, most] = std::ranges::minmax(ends);
  const double room = std::max(std::pow(most / least, 0.07), 1.01);
  if (spans_decades(least, most)) plot.set("logscale x");
  return plot.set(fmt::format("xrange [{}:{}]", least / room, most * room))
      .set("format x '%g'")
      .set("arrow from 1, graph 0 to 1, graph 1 nohead dt 2 lc rgb '#555555'");
}

void add_pairs_table(Page& page, std::span<const Scenario> scenarios, const Texts& policies,
                     const Measure& measure, const std::string& baseline) {
  std::vector<Texts> rows{{"scenario", "policy", "pairs", "ratio", "95% interval", "differs"}};
  for (const Scenario& scenario : scenarios) {
    for (const std::string& policy : policies) {
      const std::optional<Interval> ratio = paired_ratio(scenario.results, policy, baseline);
      if (!ratio) continue;
      const bool is_known = ratio->seeds > 1;
      rows.push_back({scenario.name, policy, fmt::to_string(ratio->seeds),
                      fmt::format("{:.3g}", ratio->middle),
                      is_known ? fmt::format("{:.3g} to {:.3g}", ratio->low, ratio->high) : "",
                      is_known ? (ratio->high < 1 || ratio->low > 1 ? "yes" : "not clearly")
                               : "one seed cannot tell"});
    }
  }
  if (rows.size() > 1)
    page.table(fmt::format(
                   "The {} against that under {}: geometric means over pairs of runs with one seed",
                   measure.name, baseline),
               rows);
}

}  // namespace

bool compare_policies(Page& page, const Runs& runs, const Measure& measure, std::string baseline) {
  const Differences differences(runs, {"seed", "policy"});
  std::vector<Scenario> scenarios;
  Texts policies;
  for (const Runs& alike : differences.groups(runs)) {
    Scenario& scenario = scenarios.emplace_back(Scenario{differences.name(alike[0]->attributes)});
    for (const StoredRun* stored : runs_with(alike, measure.key)) {
      const Record& run = stored->attributes;
      scenario.results[run.text("policy")][run.text("seed")] = run.number(measure.key);
      if (std::ranges::count(policies, run.text("policy")) == 0)
        policies.push_back(run.text("policy"));
    }
  }
  const auto named =
      std::ranges::find(policies, baseline.empty() ? "none" : lower_case(baseline), lower_case);
  const bool is_found = baseline.empty() || named != policies.end();
  if (policies.size() < 2 && scenarios.size() < 2) return is_found;
  baseline = named != policies.end() ? *named : policies.at(0);
  const auto is_alone = [](const Scenario& scenario) { return scenario.results.size() < 2; };
  if (!std::ranges::all_of(scenarios, is_alone)) std::erase_if(scenarios, is_alone);
  const std::string clock = clock_label(runs[0]->attributes);
  const std::span shown = std::span(scenarios).first(std::min(scenarios.size(), most_scenarios));
  if (shown.size() < scenarios.size())
    page.paragraph(fmt::format("The figures have the first {} of {} scenarios.", shown.size(),
                               scenarios.size()));
  add_pairs_table(page, scenarios, policies, measure, baseline);
  page.add(time_plot(shown, policies, measure, clock));
  page.add(ratio_plot(shown, policies, measure, clock, baseline));
  return is_found;
}

}  // namespace gridcube::report
