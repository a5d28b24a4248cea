#include <algorithm>

#include "gridcube/platform/built_in_topologies.hpp"
#include "report/sections.hpp"

namespace gridcube::report {
namespace {

Plot load_plot(const Runs& runs) {
  Plot plot("Link load", "directed links that were used, busiest first", "messages");
  plot.set("logscale x")
      .set("yrange [0:*]")
      .set("format x '%g'")
      .set("offsets 0, graph 0.02, graph 0.05, 0");
  for (std::size_t series = 0; series < runs.size(); ++series) {
    Integers loads = runs[series]->read("links").integers("messages");
    std::ranges::sort(loads, std::greater{});
    std::vector<Numbers> rows;
    for (std::size_t link = 0; link < loads.size(); link += 1 + link / 30)
      rows.push_back({static_cast<double>(link + 1), static_cast<double>(loads[link])});
    if (!loads.empty())
      rows.push_back({static_cast<double>(loads.size() + 1), static_cast<double>(loads.back())});
    const Record& run = runs[series]->attributes;
    plot.add(fmt::format("{} {} on {}, {} clock", run.text("program"),
                         run.text("pattern") + " " + run.text("topology"), run.text("nodes"),
                         run.text("clock")),
             rows, fmt::format("with steps lw 2 dt {} {}", series + 1, colour(series)));
  }
  return plot;
}

Plot route_plot() {
  constexpr NodeId nodes = 16;
  const auto place = [](NodeId node) {
    constexpr std::array<std::pair<double, double>, 4> axes{
        {{2, 0}, {0, 2}, {0.9, 0.7}, {4.2, -0.45}}};
    Numbers at{0, 0};
    for (int bit = 0; bit < 4; ++bit)
      at = {at[0] + (node >> bit & 1) * axes[bit].first,
            at[1] + (node >> bit & 1) * axes[bit].second};
    return at;
  };
  const auto link = [&](NodeId from, NodeId to) {
    return Numbers{place(from)[0], place(from)[1], place(to)[0] - place(from)[0],
                   place(to)[1] - place(from)[1]};
  };
  Plot plot("How e-cube routing goes from 0110 to 1101: lowest bit first", "", "");
  plot.unset("border").unset("tics").set("xrange [-0.6:7.9]").set("yrange [-0.9:3.1]");
  std::vector<Numbers> links;
  std::vector<Numbers> corners;
  for (NodeId node = 0; node < nodes; ++node) {
    corners.push_back(place(node));
    plot.set(fmt::format("label '{:04b}' at {},{} offset 0.6,0.7 front", node, place(node)[0],
                         place(node)[1]));
    for (NodeId bit = 1; bit < nodes; bit *= 2) {
      if ((node & bit) == 0) links.push_back(link(node, node | bit));
    }
  }
  std::vector<Numbers> hops;
  const std::vector<NodeId> path = Hypercube(nodes).route(0b0110, 0b1101);
  for (std::size_t hop = 1; hop < path.size(); ++hop)
    hops.push_back(link(path[hop - 1], path[hop]));
  return plot.add("link", links, "with vectors nohead lc rgb '#bbbbbb'")
      .add("", corners, "with points pt 7 " + colour(0))
      .add("route", hops, "with vectors filled lw 3 " + colour(1));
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
  if (std::ranges::any_of(largest, [](const StoredRun* run) {
        return run->attributes.text("topology") == "hypercube";
      }))
    page.add(route_plot());
}

}  // namespace gridcube::report
