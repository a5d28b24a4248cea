#include <algorithm>
#include <cmath>

#include "gridcube/core/quantity.hpp"
#include "gridcube/report/scaling_analysis.hpp"
#include "report/baselines.hpp"
#include "report/extrapolated_curve.hpp"
#include "report/sections.hpp"
#include "report/time_axis.hpp"

namespace gridcube::report {
namespace {

// Runs on one clock that differ only in their node count and seed.
struct Curve {
  Runs runs;
  const Record* sample;
  std::string name;
  ScalingAnalysis analysis;

  bool weak() const { return sample->text("scaling") == "weak"; }
  bool wall() const { return sample->text("clock") == "wall"; }
  // What its counts are of.
  std::string_view unit() const {
    const bool shares_nodes = sample->has("ranks_per_node") && sample->number("ranks_per_node") > 1;
    return shares_nodes || wall() || !is_of_kind(*sample, RunKind::bench) ? "rank" : "node";
  }
  std::string label() const { return name.empty() ? program() : name; }
  std::string program() const { return program_label(*sample); }
  std::string full_name() const {
    return fmt::format("{}{}{}", program(), name.empty() ? "" : ", ", name);
  }
  std::string title() const { return fmt::format("{} ({})", full_name(), clock_label(*sample)); }
};

// The mean over the seeds and repeats, as in the table that `bench` prints.
std::optional<Scaling> mean_scaling(const Runs& repeats) {
  const auto mean = [&](std::string_view key) {
    const Numbers values = values_of(repeats, key);
    return values.empty() ? std::nullopt : std::optional{estimate_mean(values).mean};
  };
  if (!mean("speedup")) return std::nullopt;
  return Scaling{mean("baseline_processes").value(), mean("baseline_s").value(),
                 mean("speedup").value(), mean("efficiency").value(), mean("karp_flatt")};
}

Curve make_curve(const Runs& runs, std::string name, double least_efficiency) {
  std::vector<ScalingPoint> points;
  for (const Runs& repeats : group_runs(runs, [&](const Record& run) {
         return fmt::format("{} {}", run.text("processes"), shares_cores(run));
       })) {
    ScalingPoint& point =
        points.emplace_back(ScalingPoint{repeats[0]->attributes.number("processes"),
                                         {},
                                         shares_cores(repeats[0]->attributes),
                                         mean_scaling(repeats)});
    for (const StoredRun* run : repeats) {
      const Numbers samples = run->attributes.text("clock") == "wall"
                                  ? run->read("samples").numbers("time_s")
                                  : Numbers{run->attributes.number("time_s")};
      point.samples_s.insert(point.samples_s.end(), samples.begin(), samples.end());
    }
  }
  const Record& sample = runs[0]->attributes;
  return {runs, &sample, std::move(name),
          analyse_scaling(std::move(points), sample.text("scaling") == "weak", least_efficiency)};
}

std::string describe_curve(const Curve& curve, double level) {
  const ScalingAnalysis& analysis = curve.analysis;
  const auto last =
      std::find_if(analysis.points.rbegin(), analysis.points.rend(),
                   [](const ScalingPoint& point) { return point.scaling.has_value(); });
  if (last == analysis.points.rend() || last->nodes == analysis.baseline) {
    const ScalingPoint& point = analysis.points.back();
    return fmt::format("{} takes {} on {} {}{}{}.", curve.title(),
                       format_seconds(point.time_s.median), point.nodes, curve.unit(),
                       point.nodes == 1 ? "" : "s",
                       point.oversubscribed ? ", oversubscribed, so no speedup is claimed" : "");
  }
  std::string text =
      fmt::format("{} has {} {:.5g} and efficiency {:.3g}% on {} {}s, against {}.", curve.title(),
                  curve.weak() ? "scaled speedup" : "speedup",
                  parse_number(fmt::format("{:.3g}", last->scaling->speedup)),
                  100 * last->scaling->efficiency, last->nodes, curve.unit(), analysis.baseline);
  if (analysis.efficient_up_to)
    text += fmt::format(" Efficiency falls below {:.0f}% past a {} count of {}.", 100 * level,
                        curve.unit(), *analysis.efficient_up_to);
  const auto extrapolation = analysis.efficient_up_to ? std::nullopt : extrapolation_of(curve.runs);
  if (extrapolation) return text + ' ' + describe_limit(*extrapolation, level);
  if (analysis.extrapolated_limit)
    text += fmt::format(
        " By extrapolation only, efficiency would fall below {:.0f}% past about {:.2g} {}s.",
        100 * level, *analysis.extrapolated_limit, curve.unit());
  return text;
}

// That of its largest run, which cannot know that more ranks do more work in all.
std::string verdict_of(const Curve& curve) {
  const auto processes = [](const StoredRun* one) { return one->attributes.number("processes"); };
  const Record& run = std::ranges::max(curve.runs, {}, processes)->attributes;
  if (!run.has("load_balance") || shares_cores(run)) return {};
  std::string text = run.text("limited_by") != "nothing" ? ' ' + run.text("verdict") : "";
  const Record& first = std::ranges::min(curve.runs, {}, processes)->attributes;
  if (const auto scaling = computation_scaling(first, run); scaling && *scaling < 0.9)
    text += fmt::format(" The compute itself, {}, is {:.3g} times that on {}.",
                        curve.weak() ? "of each rank" : "summed over the ranks", 1 / *scaling,
                        first.text("processes"));
  return text;
}

void add_curve_table(Page& page, const Curve& curve) {
  std::vector<Texts> rows{{fmt::format("{}s", curve.unit()), "median time", "interval", "runs",
                           "speedup", "efficiency", "Karp-Flatt", "core-hours a run"}};
  for (const ScalingPoint& point : curve.analysis.points) {
    const Median& time = point.time_s;
    const auto& scaling = point.scaling;
    const double threads = curve.sample->has("threads") ? curve.sample->number("threads") : 1;
    rows.push_back(
        {fmt::to_string(point.nodes), format_seconds(time.median),
         time.confidence > 0 ? fmt::format("{} to {} ({:.0f}%)", format_seconds(time.low),
                                           format_seconds(time.high), 100 * time.confidence)
                             : "",
         fmt::to_string(point.samples_s.size()),
         scaling                ? fmt::format("{:.4g}", scaling->speedup)
         : point.oversubscribed ? "oversubscribed"
                                : "",
         scaling ? fmt::format("{:.1f}%", 100 * scaling->efficiency) : "",
         scaling && scaling->karp_flatt ? fmt::format("{:.3g}", *scaling->karp_flatt) : "",
         fmt::format("{:.3g}", point.nodes * threads * time.median / 3600)});
  }
  std::string caption = curve.title();
  if (const auto& fit = curve.analysis.fit) {
    caption += fmt::format(": {}'s serial share is {:.3g} ± {:.2g}, which fits to {:.1f}%",
                           fit->weak ? "Gustafson" : "Amdahl", fit->serial, fit->serial_error,
                           100 * fit->misfit);
  }
  page.table(caption, rows);
}

// Speedup, or with `per_node` efficiency. The curves share a program, a clock and a baseline.
Plot scaling_plot(std::span<const Curve> curves, bool per_node) {
  const double baseline = curves[0].analysis.baseline;
  const auto shown = [&](double speedup, double nodes) {
    return per_node ? 100 * speedup * baseline / nodes : speedup;
  };
  Plot plot(
      fmt::format("{:.40}: {} ({})", curves[0].program(), per_node ? "efficiency" : "speedup",
                  clock_label(*curves[0].sample)),
      fmt::format("{}s", curves[0].unit()),
      fmt::format("{} against {} {}{}{}",
                  per_node           ? "efficiency"
                  : curves[0].weak() ? "scaled speedup"
                                     : "speedup",
                  baseline, curves[0].unit(), baseline == 1 ? "" : "s", per_node ? " (%)" : ""));
  plot.set("format y '%g'").set(per_node ? "yrange [0:110<*]" : "logscale y 2");
  double most = baseline;
  for (std::size_t series = 0; series < curves.size(); ++series) {
    const ScalingAnalysis& analysis = curves[series].analysis;
    std::vector<Numbers> measured;
    for (const ScalingPoint& point : analysis.points) {
      if (!point.scaling) continue;
      const double value = shown(point.scaling->speedup, point.nodes);
      measured.push_back({point.nodes, value, value * point.time_s.median / point.time_s.high,
                          value * point.time_s.median / std::max(point.time_s.low, 1e-12)});
    }
    if (measured.empty()) continue;
    const double last = measured.back()[0];
    most = std::max(most, last);
    std::vector<Numbers> fitted;
    for (int step = 0; analysis.fit && step <= 40; ++step) {
      const double p = std::pow(last / baseline, step / 40.0);
      fitted.push_back({p * baseline, shown(analysis.fit->speedup(p), p * baseline)});
    }
    if (curves[series].wall()) plot.add("", measured, "with yerrorbars pt 0 " + colour(series));
    plot.add("", fitted, "with lines dt 3 lw 1.5 " + colour(series));
    plot.add(curves[series].label(), measured,
             fmt::format("using 1:2 with linespoints lw 2 ps 0.7 pt {} {}", 5 + 2 * (series % 5),
                         colour(series)));
  }
  if (std::ranges::any_of(curves,
                          [](const Curve& curve) { return curve.analysis.fit.has_value(); })) {
    plot.add(curves[0].weak() ? "Gustafson fit" : "Amdahl fit", {{baseline, shown(1, baseline)}},
             "with lines dt 3 lw 1.5 lc rgb '#555555'");
  }
  return plot.count_axis(baseline, most)
      .add("ideal", {{baseline, shown(1, baseline)}, {most, shown(most / baseline, most)}},
           "with lines dt 2 lc rgb '#555555'");
}

Plot time_plot(std::span<const Curve> curves) {
  const bool has_one_clock =
      std::ranges::count(curves, curves[0].wall(), &Curve::wall) == std::ssize(curves);
  Plot plot(fmt::format("{:.40}: time{}", curves[0].program(),
                        has_one_clock ? " (" + clock_label(*curves[0].sample) + ")" : ""),
            fmt::format("{}s", curves[0].unit()), "median time");
  Numbers counts;
  Numbers times_s;
  for (std::size_t series = 0; series < std::min(curves.size(), Plot::most_series); ++series) {
    std::vector<Numbers> rows;
    for (const ScalingPoint& point : curves[series].analysis.points) {
      if (!point.oversubscribed && point.time_s.median > 0)
        rows.push_back(
            {counts.emplace_back(point.nodes), times_s.emplace_back(point.time_s.median)});
    }
    plot.add(has_one_clock
                 ? curves[series].label()
                 : fmt::format("{}: {}", clock_label(*curves[series].sample), curves[series].name),
             rows,
             fmt::format("with linespoints lw 2 {} {}",
                         curves[series].wall() ? "pt 7" : "pt 6 dt 2", colour(series)));
  }
  if (counts.empty()) return plot;
  fit_time_axis(plot, "y", times_s);
  return plot.count_axis(std::ranges::min(counts), std::ranges::max(counts));
}

void add_family(Page& page, std::vector<Curve> curves) {
  constexpr std::size_t most_curves = 4 * Plot::most_series;
  if (curves.size() > most_curves)
    page.paragraph(
        fmt::format("These are the first {} of {} curves; `gridcube export` has them all.",
                    most_curves, curves.size()));
  curves.resize(std::min(curves.size(), most_curves));
  std::ranges::stable_sort(curves, {}, [](const Curve& curve) {
    return std::pair{!curve.wall(), curve.analysis.baseline};
  });
  for (std::span<const Curve> rest(curves); !rest.empty();) {
    std::size_t alike = 1;
    while (alike < std::min(rest.size(), Plot::most_series) &&
           rest[alike].wall() == rest[0].wall() && rest[alike].unit() == rest[0].unit() &&
           rest[alike].analysis.baseline == rest[0].analysis.baseline)
      ++alike;
    const auto has_second_point = [](const Curve& curve) {
      return std::ranges::any_of(curve.analysis.points, [&](const ScalingPoint& point) {
        return point.scaling && point.nodes > curve.analysis.baseline;
      });
    };
    if (std::ranges::any_of(rest.first(alike), has_second_point)) {
      for (const bool per_node : {false, true}) page.add(scaling_plot(rest.first(alike), per_node));
    }
    rest = rest.subspan(alike);
  }
  if (curves.front().wall() && !curves.back().wall()) {
    // Measured beside emulated, in turn.
    std::vector<Curve> paired = curves;
    std::ranges::stable_sort(paired, {},
                             [](const Curve& curve) { return curve.sample->text("option_size"); });
    page.add(time_plot(paired));
  }
  for (const Curve& curve : curves) add_curve_table(page, curve);
  // The findings have the others' verdicts.
  constexpr std::size_t most_diagnosed = 2;
  for (const Curve& curve : std::span(curves).first(std::min(curves.size(), most_diagnosed)))
    add_diagnosis(page, curve.runs, curve.full_name());
}

// Of the smallest and the largest recording.
void describe_caveats(Page& page, const Runs& family) {
  const Runs runs = runs_with(family, "caveats");
  if (runs.empty()) return;
  const auto processes = [](const StoredRun* run) { return run->attributes.number("processes"); };
  Runs ends{std::ranges::min(runs, {}, processes), std::ranges::max(runs, {}, processes)};
  if (ends[0] == ends[1]) ends.pop_back();
  for (const StoredRun* run : ends) {
    if (const std::string text = run->attributes.text("caveats"); !text.empty())
      page.paragraph(
          fmt::format("On {} rank{}: {}", processes(run), processes(run) == 1 ? "" : "s", text));
  }
}

}  // namespace

void add_scaling(Page& page, const Runs& all, double least_efficiency) {
  for (const Runs& family : families_of(all)) {
    const Record& first = family[0]->attributes;
    const bool scales = first.has("scaling");
    page.heading(fmt::format("{}{}", first.text("program"),
                             scales ? ", " + first.text("scaling") + " scaling" : ""));
    const Differences differences = curve_differences(family);
    const std::vector<Runs> groups = differences.groups(family);
    describe_machines(page, groups, differences);
    const auto compute_note = [](const Record& run) { return run.text("compute_note"); };
    for (const Runs& alike : group_runs(runs_with(family, "compute_note"), compute_note))
      page.paragraph(compute_note(alike[0]->attributes));
    describe_caveats(page, family);
    std::vector<Curve> curves;
    for (const Runs& runs : groups) {
      curves.push_back(make_curve(runs, differences.name(runs[0]->attributes), least_efficiency));
      page.finding(describe_curve(curves.back(), least_efficiency) + verdict_of(curves.back()));
    }
    if (!scales) page.add(time_plot(curves));
    add_family(page, std::move(curves));
  }
}

}  // namespace gridcube::report
