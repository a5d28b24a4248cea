#include <algorithm>
#include <map>

#include "gridcube/core/quantity.hpp"
#include "report/sections.hpp"
#include "report/validation_plot.hpp"

namespace gridcube::report {

Plot validation_plot(const Table& comparisons) {
  const Texts calls = comparisons.texts("call");
  const Numbers& measured = comparisons.numbers("measured_s");
  const Numbers& predicted = comparisons.numbers("predicted_s");
  std::map<std::string, std::vector<Numbers>> points;
  for (std::size_t row = 0; row < calls.size(); ++row)
    points[calls[row]].push_back({measured[row], predicted[row]});

  Plot plot("Predicted beside measured", "measured, wall clock (s)",
            "predicted, virtual clock (s)");
  plot.set("logscale xy").set("format xy '%g'");
  const double least = std::ranges::min(measured) / 2;
  const double most = std::ranges::max(measured) * 2;
  const auto line = [&](double factor) {
    return std::vector<Numbers>{{least, least * factor}, {most, most * factor}};
  };
  plot.add("equal", line(1), "with lines lc rgb '#666666'")
      .add("a factor of 2", line(2), "with lines dt 2 lc rgb '#999999'")
      .add("", line(0.5), "with lines dt 2 lc rgb '#999999'");
  for (std::size_t series = 0; const auto& [call, rows] : points) {
    plot.add(call, rows, fmt::format("with points pt {} {}", 2 * series + 4, colour(series)));
    ++series;
  }
  return plot;
}

std::string describe_score(const Record& validation) {
  const auto factors = [&](const std::string& prefix) {
    return fmt::format("a factor of {:.2f} at the median, and {:.2f} at the 90th percentile",
                       validation.number(prefix + "median_factor"),
                       validation.number(prefix + "p90_factor"));
  };
  std::string text = fmt::format("Over {} point{} the error is {}.", validation.text("points"),
                                 validation.number("points") == 1 ? "" : "s", factors(""));
  const double seen = validation.number("points") - validation.number("beyond_points");
  if (seen > 0)
    text += fmt::format(
        " {} of them are on no more nodes than the calibration, which may have been fitted to "
        "them.",
        seen);
  if (seen > 0 && validation.has("beyond_median_factor"))
    text += fmt::format(" Over the others it is {}.", factors("beyond_"));
  return text;
}

void add_validations(Page& page, const Runs& all) {
  for (const StoredRun* run : runs_of_kind(all, {RunKind::validation})) {
    const Record& summary = run->attributes;
    page.finding(fmt::format("{}: {}", summary.text("machine"), describe_score(summary)));
    page.heading("Predictions for " + summary.text("machine"));
    page.paragraph(summary.text("calibration"));
    if (!run->has("comparisons")) continue;
    const Table table = run->read("comparisons");
    page.add(validation_plot(table));
    const Texts calls = table.texts("call");
    std::vector<Texts> rows{{"call", "nodes", "bytes", "measured", "predicted", "factor"}};
    for (std::size_t row = 0; row < table.rows(); ++row) {
      rows.push_back({calls[row], fmt::to_string(table.integers("nodes")[row]),
                      fmt::to_string(table.integers("bytes")[row]),
                      format_seconds(table.numbers("measured_s")[row]),
                      format_seconds(table.numbers("predicted_s")[row]),
                      fmt::format("{:.2f}", table.numbers("factor")[row])});
    }
    page.table("Measured on the wall clock, and predicted on the virtual clock", rows);
  }
}

}  // namespace gridcube::report
