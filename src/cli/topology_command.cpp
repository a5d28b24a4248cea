#include "cli/command.hpp"
#include "cli/text_table.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/platform/platform_reader.hpp"

namespace gridcube::cli {
namespace {

constexpr Parameter topology_nodes{"nodes", "", "64",
                                   "Node counts, unless the topology has a size of its own"};
constexpr std::array topology_options{&topology_parameter, &machine_parameter::machine,
                                      &machine_parameter::platform, &topology_nodes,
                                      &json_parameter};

Record measure_topology(const Settings& point) {
  const ChosenTopology chosen = read_platform(point).topology;
  const auto asked = static_cast<NodeId>(point.get(topology_nodes, whole_in(1, limits::nodes)));
  const auto topology =
      chosen.make(point.has(topology_nodes) ? asked : chosen.nodes.value_or(asked));
  const Metrics metrics = topology->metrics();
  const bool is_laid_out = !metrics.layout.empty();
  return Record{}
      .set("topology", chosen.name)
      .set("nodes", topology->nodes())
      .set("switches", topology->switches())
      .set("degree", metrics.degree)
      .set("diameter", metrics.diameter)
      .set("bisection_width", metrics.bisection_width)
      .set("bisection_is_exact", metrics.bisection_is_exact)
      .set("wire_length", is_laid_out ? Value{metrics.wire_length} : Value{})
      .set("layout", is_laid_out ? Value{metrics.layout} : Value{})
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
                        {"switches", "switches"},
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
