#include <algorithm>

#include "gridcube/core/text.hpp"
#include "gridcube/platform/built_in_topologies.hpp"
#include "report/network_plot.hpp"
#include "report/sections.hpp"

namespace gridcube::report {
namespace {

Plot load_plot(const Runs& runs) {
  Plot plot("Link load", "directed links that were used, busiest first", "messages");
  plot.set("logscale x").set("format x '%g'").set("offsets 0, graph 0.02, graph 0.05, 0");
  Integers ends;
  for (std::size_t series = 0; series < runs.size(); ++series) {
    Integers loads = runs[series]->read("links").integers("messages");
    std::ranges::sort(loads, std::greater{});
    ends.insert(ends.end(), {loads.front(), loads.back()});
    std::vector<Numbers> rows;
    for (std::size_t link = 0; link < loads.size(); link += 1 + link / 30)
      rows.push_back({static_cast<double>(link + 1), static_cast<double>(loads[link])});
    rows.push_back({static_cast<double>(loads.size() + 1), static_cast<double>(loads.back())});
    const Record& run = runs[series]->attributes;
    plot.add(fmt::format("{:.14} {} on {}, {} clock", program_label(run),
                         trim(run.text("pattern") + " " +
                              run.text("topology").substr(0, run.text("topology").find('('))),
                         run.text("nodes"), run.text("clock")),
             rows, fmt::format("with steps lw 2 dt {} {}", series + 1, colour(series)));
  }
  const auto [least, most] = std::ranges::minmax(ends);
  return plot.set(spans_decades(static_cast<double>(least), static_cast<double>(most))
                      ? "logscale y"
                      : "yrange [0:*]");
}

}  // namespace

void add_links(Page& page, const Runs& all) {
  Runs largest;
  const auto traffic = [](const Record& run) {
    return run.text("program") + run.text("topology") + run.text("pattern");
  };
  for (const Runs& runs :
       group_runs(runs_of_kind(all, {RunKind::bench, RunKind::replay}), traffic)) {
    const StoredRun* run = std::ranges::max(
        runs, {}, [](const StoredRun* one) { return one->attributes.number("nodes"); });
    if (run->has("links") && run->attributes.number("hops") > 0 &&
        largest.size() < Plot::most_series)
      largest.push_back(run);
  }
  if (largest.empty()) return;
  page.heading("Links");
  page.add(load_plot(largest));
  for (const StoredRun* run : largest)
    page.add(link_load_plot(run->attributes, run->read("links")));
  if (std::ranges::any_of(largest, [](const StoredRun* run) {
        return run->attributes.text("topology") == "hypercube";
      })) {
    const Hypercube cube(16);
    page.add(route_plot(cube, "a hypercube: e-cube routing takes the lowest bit first",
                        cube.route(0b0110, 0b1101)));
  }
}

}  // namespace gridcube::report
