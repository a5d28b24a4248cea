// Why one curve stops scaling.
#include <algorithm>
#include <bit>
#include <cmath>

#include "gridcube/core/quantity.hpp"
#include "report/extrapolated_curve.hpp"
#include "report/sections.hpp"
#include "report/space_time.hpp"
#include "report/time_axis.hpp"

namespace gridcube::report {
namespace {

// The first run at each count. Of many counts, as many as fit side by side, with the last.
Runs some_counts(const Runs& curve) {
  constexpr std::size_t most = 8;
  Runs all;
  for (const Runs& seeds :
       group_runs(curve, [](const Record& run) { return run.text("processes"); }))
    all.push_back(seeds[0]);
  std::ranges::sort(all, {},
                    [](const StoredRun* run) { return run->attributes.number("processes"); });
  if (all.size() <= most) return all;
  Runs some;
  for (std::size_t i = 0; i < most; ++i) some.push_back(all[i * (all.size() - 1) / (most - 1)]);
  return some;
}

Plot by_count(const Runs& runs, const std::string& title, std::string_view y_label) {
  Plot plot(fmt::format("{} ({})", title, clock_label(runs[0]->attributes)), "ranks", y_label);
  Texts counts;
  for (const StoredRun* run : runs) counts.push_back(run->attributes.text("processes"));
  if (counts.back().size() > 5) plot.set("xtics font ',11'");
  return plot.name_tics('x', counts)
      .unset("grid")
      .set(fmt::format("xrange [-0.5:{}]", static_cast<double>(runs.size()) - 0.5));
}

Plot stacked_plot(const Runs& runs, const std::string& name) {
  std::array<std::vector<Numbers>, 3> boxes;
  for (double x = 0; const StoredRun* stored : runs) {
    const Record& run = stored->attributes;
    const double whole_s = run.number("diagnosed_s") / 100;
    const std::array edges{0.0, run.number("mean_compute_s") / whole_s,
                           100 * run.number("transfer_efficiency"), 100.0};
    for (std::size_t part = 0; part < boxes.size(); ++part)
      boxes.at(part).push_back(
          {x, edges.at(part), x - 0.38, x + 0.38, edges.at(part), edges.at(part + 1)});
    ++x;
  }
  return by_count(runs, name + ": where the time goes", "share of the time (%)")
      .set("yrange [0:100]")
      .add("compute", boxes[0], "with boxxyerror " + colour(0))
      .add("waiting for other ranks", boxes[1], "with boxxyerror " + colour(3))
      .add("transfer", boxes[2], "with boxxyerror " + colour(2));
}

Plot efficiency_table(const Runs& runs, const std::string& name) {
  constexpr std::array keys{"parallel_efficiency", "load_balance", "serialization_efficiency",
                            "transfer_efficiency"};
  std::vector<Numbers> cells;
  for (double x = 0; const StoredRun* run : runs) {
    const auto add = [&](double y, double share) {
      cells.push_back({x, y, x - 0.48, x + 0.48, y - 0.46, y + 0.46, 100 * share});
    };
    for (double y = 0; const char* key : keys) {
      if (run->attributes.has(key)) add(y, run->attributes.number(key));
      ++y;
    }
    if (const auto scaling = computation_scaling(runs[0]->attributes, run->attributes))
      add(4.3, *scaling);
    ++x;
  }
  return by_count(runs, name + ": efficiencies in %", "")
      .set(
          "ytics ('parallel' 0, 'load balance' 1, 'serialization' 2, 'transfer' 3, 'computation' "
          "4.3)")
      .set("yrange [4.8:-0.5]")
      .set("palette defined (0 '#f08a4b', 60 '#fbd9a5', 85 '#f2f2f2', 100 '#9ecae1')")
      .set("cbrange [0:100]")
      .set("tics scale 0")
      .unset("colorbox")
      .unset("border")
      .add("", cells, "with boxxyerror lc palette")
      .add("", cells, "using 1:2:(sprintf('%.0f', $7)) with labels");
}

Plot matrix_plot(const StoredRun& stored, const std::string& name) {
  const Record& run = stored.attributes;
  const Table traffic = stored.read("traffic");
  const double each = run.number("ranks_per_traffic_block");
  const double ranks = run.number("processes");
  Plot plot(fmt::format("{} on {} ranks: who sends to whom ({})", name, ranks, clock_label(run)),
            each > 1 ? fmt::format("receiving rank, in blocks of {}", each) : "receiving rank",
            "sending rank");
  const auto blocks = static_cast<std::size_t>(std::ceil(ranks / each));
  std::vector<Numbers> pixels;
  for (std::size_t cell = 0; cell < blocks * blocks; ++cell)
    pixels.push_back(
        {(static_cast<double>(cell % blocks) + 0.5) * each - 0.5,
         (std::floor(static_cast<double>(cell) / static_cast<double>(blocks)) + 0.5) * each - 0.5,
         NAN});
  const Integers& bytes = traffic.integers("bytes");
  for (std::size_t row = 0; row < bytes.size(); ++row) {
    const auto block = [&](const char* end) {
      return traffic.integers(end)[row] / static_cast<std::size_t>(each);
    };
    pixels.at(block("from") * blocks + block("to"))[2] = static_cast<double>(bytes[row]);
  }
  const auto least = static_cast<double>(std::ranges::min(bytes));
  const auto most = static_cast<double>(std::ranges::max(bytes));
  // It would be one flat colour.
  if (least == most && bytes.size() + blocks >= pixels.size()) return plot;
  const bool is_logarithmic = spans_decades(least, most);
  if (is_logarithmic) plot.set("logscale cb");
  const std::uint64_t step =
      std::bit_ceil(static_cast<std::uint64_t>(std::ceil(ranks / (ranks < 1e4 ? 4 : 2))));
  return plot.set(heat_palette)
      .set("size square")
      .unset("grid")
      .set("border 15")
      .set("cblabel 'bytes'")
      .set(is_logarithmic ? "format cb '%.0s%c'" : "format cb '%.1s%c'")
      .set(fmt::format("cbrange [{}:{}]", is_logarithmic ? least : 0, most))
      .set(fmt::format("xrange [-0.5:{0}]; set yrange [{0}:-0.5]", ranks - 0.5))
      .set(fmt::format("xtics {0}; set ytics {0}; set format xy '%.0f'", step))
      .add("", pixels, "with image");
}

std::string describe_even_traffic(const Record& run) {
  const double each = run.number("ranks_per_traffic_block");
  return fmt::format("Each {} sends the same amount to every other.",
                     each > 1 ? fmt::format("block of {} ranks", each) : "rank");
}

Plot extrapolation_plot(const Extrapolation& extrapolation, const std::string& name) {
  const std::vector<TimeAtCount>& known = extrapolation.known();
  std::vector<Numbers> runs;
  std::vector<Numbers> beyond;
  Numbers times_s;
  for (const TimeAtCount& point : known)
    runs.push_back({point.ranks, times_s.emplace_back(point.time_s())});
  for (int step = 0; step <= 24; ++step) {
    const auto [parts, low_s, high_s] =
        extrapolation.at(known.back().ranks * std::pow(2, step / 8.0));
    beyond.push_back({parts.ranks, parts.time_s(), low_s, high_s, parts.compute_s});
    times_s.insert(times_s.end(), {low_s, high_s, std::max(parts.compute_s, low_s / 10)});
  }
  Plot plot(name + ": an extrapolation (emulated, virtual clock)", "ranks", "time");
  fit_time_axis(plot, "y", times_s);
  return plot.count_axis(known.front().ranks, beyond.back()[0])
      .add("its interval", beyond, "using 1:3:4 with filledcurves lc rgb '#f6d9c3'")
      .add("extrapolated", beyond, "using 1:2 with lines dt 2 lw 2 " + colour(1))
      .add("its compute", beyond, "using 1:5 with lines dt 3 lw 1.5 lc rgb '#555555'")
      .add("runs", runs, "with linespoints lw 2 pt 7 ps 0.7 " + colour(0));
}

void add_call_table(Page& page, const StoredRun& run) {
  const Table calls = run.read("calls");
  const Texts names = calls.texts("call");
  const Texts sites = calls.texts("site");
  const double all_s = run.attributes.number("diagnosed_s") * run.attributes.number("processes");
  std::vector<Texts> rows{
      {"call", "site", "count", "bytes", "share of the time", "waiting for other ranks"}};
  for (std::size_t row = 0; row < std::min<std::size_t>(names.size(), 12); ++row) {
    rows.push_back({names[row], sites[row], fmt::to_string(calls.integers("count")[row]),
                    format_bytes(static_cast<double>(calls.integers("bytes")[row])),
                    fmt::format("{:.1f}%", 100 * calls.numbers("time_s")[row] / all_s),
                    fmt::format("{:.1f}%", 100 * calls.numbers("waiting_s")[row] / all_s)});
  }
  page.table(
      fmt::format("The calls that take longest on {} ranks", run.attributes.text("processes")),
      rows);
}

void add_verdict_table(Page& page, const Runs& runs) {
  std::vector<Texts> rows{{"ranks", "verdict"}};
  const bool has_what_if = runs.back()->attributes.has("what_if_balance_s");
  if (has_what_if)
    rows[0].insert(rows[0].end(), {"saved by twice the bandwidth", "by half the latency",
                                   "by perfect balance", "by placement"});
  for (const StoredRun* stored : runs) {
    const Record& run = stored->attributes;
    rows.push_back({run.text("processes"), run.text("verdict")});
    for (const char* key :
         {"what_if_bandwidth_s", "what_if_latency_s", "what_if_balance_s", "what_if_placement_s"}) {
      if (has_what_if)
        rows.back().push_back(run.has(key) ? fmt::format("{:.1f}%", 100 - 100 * run.number(key) /
                                                                              run.number("time_s"))
                                           : "");
    }
  }
  page.table("The verdict at each count", rows);
}

}  // namespace

std::optional<double> computation_scaling(const Record& baseline, const Record& run) {
  if (!baseline.has("load_balance") || !run.has("load_balance") || !run.has("scaling"))
    return std::nullopt;
  const double sharing =
      run.text("scaling") == "weak" ? 1 : run.number("processes") / baseline.number("processes");
  return baseline.number("mean_compute_s") / sharing / run.number("mean_compute_s");
}

void add_diagnosis(Page& page, const Runs& curve, const std::string& name) {
  Runs runs = runs_with(curve, "transfer_efficiency");
  std::erase_if(runs, [](const StoredRun* run) { return shares_cores(run->attributes); });
  if (runs.empty()) return;
  const Runs counts = some_counts(runs);
  const StoredRun& largest = *counts.back();
  page.subheading(fmt::format("What limits {} ({})", name, clock_label(largest.attributes)));
  page.paragraph(largest.attributes.text("verdict"));
  if (largest.attributes.has("load_balance")) {
    if (counts.size() > 1) page.add(stacked_plot(counts, name));
    page.add(efficiency_table(counts, name));
  }
  if (const auto extrapolation = extrapolation_of(curve))
    page.add(extrapolation_plot(*extrapolation, name));
  const bool has_traffic = largest.has("traffic") && largest.read("traffic").rows() > 0;
  const std::optional<Plot> matrix =
      has_traffic ? std::optional(matrix_plot(largest, name)) : std::nullopt;
  if (matrix) page.add(*matrix);
  const auto timed = std::find_if(counts.rbegin(), counts.rend(),
                                  [](const StoredRun* run) { return run->has("timeline"); });
  if (timed != counts.rend()) add_space_time(page, **timed);
  if (matrix && matrix->empty()) page.paragraph(describe_even_traffic(largest.attributes));
  if (largest.has("calls")) add_call_table(page, largest);
  add_verdict_table(page, counts);
}

}  // namespace gridcube::report
