#include "cli/command.hpp"
#include "cli/text_table.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/platform/topology.hpp"

namespace gridcube::cli {
namespace {

constexpr Parameter topology_nodes{"nodes", "", "64", "Node counts"};
constexpr std::array topology_options{&topology_parameter, &topology_nodes, &json_parameter};

Record measure_topology(const Settings& point) {
  const auto [name, make] = point.get(topology_parameter, topologies().parser());
  const auto topology =
      make(static_cast<NodeId>(point.get(topology_nodes, whole_in(1, limits::nodes))));
  const Metrics metrics = topology->metrics();
  return Record{}
      .set("topology", name)
      .set("nodes", topology->nodes())
      .set("switches", topology->switches())
      .set("degree", metrics.degree)
      .set("diameter", metrics.diameter)
      .set("bisection_width", metrics.bisection_width)
      .set("bisection_is_exact", metrics.bisection_is_exact)
      .set("wire_length", metrics.wire_length)
      .set("layout", metrics.layout)
      .set("symmetric", metrics.symmetric)
      .set("links", metrics.links)
      .set("mean_distance", metrics.mean_distance);
}

void show_topologies(const Invocation& invocation) {
  if (!invocation.world.is_root()) return;
  std::vector<Record> records;
  for (const Settings& point : invocation.settings.sweep(topology_options))
    records.push_back(measure_topology(point));
  if (invocation.settings.has(json_parameter)) return print_json(records);
  for (Record& record : records) {
    record.set("bisection", (std::get<bool>(record["bisection_is_exact"]) ? "" : "at most ") +
                                record.text("bisection_width"));
  }
  print_table(records, {{"topology", "topology"},
                        {"nodes", "nodes"},
                        {"degree", "degree"},
                        {"diameter", "diameter"},
                        {"bisection width", "bisection"},
                        {"symmetric", "symmetric"},
                        {"links", "links"},
                        {"mean distance", "mean_distance", decimals(3)},
                        {"longest wire", "wire_length"},
                        {"in the layout", "layout"}});
}

}  // namespace

Command topology_command() {
  return {"topology",
          "Print a topology's metrics",
          {topology_options.begin(), topology_options.end()},
          {&topology_parameter},
          "",
          show_topologies};
}

}  // namespace gridcube::cli
