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

std::int64_t links_between(const Topology& topology, Journey journey) {
  std::int64_t links = 0;
  for (NodeId here = journey.source; here != journey.destination; ++journey.hops) {
    const Hop hop = topology.hop(here, journey);
    if (hop.port != Hop::no_port) ++links;
    here = hop.to;
  }
  return links;
}

// A SimGrid platform lists the links of each route, but not how they are wired.
Record measure_routes(const Topology& topology, NodeId nodes) {
  constexpr NodeId most_nodes = 2048;
  if (nodes > most_nodes) {
    throw bad_input("following every route among {} hosts would take too long.\nAdd `--nodes {}`.",
                    nodes, most_nodes);
  }
  std::int64_t total = 0;
  std::int64_t longest = 0;
  for (NodeId pair = 0; pair < nodes * nodes; ++pair) {
    const std::int64_t links = links_between(topology, {pair / nodes, pair % nodes});
    total += links;
    longest = std::max(longest, links);
  }
  return Record{}
      .set("nodes", nodes)
      .set("diameter", longest)
      .set("mean_distance", static_cast<double>(total) / std::max(nodes * (nodes - 1), 1));
}

Record measure_wiring(const Topology& topology) {
  const Metrics metrics = topology.metrics();
  const bool is_laid_out = !metrics.layout.empty();
  return Record{}
      .set("nodes", topology.nodes())
      .set("switches", topology.switches())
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

Record measure_topology(const Settings& point) {
  const ChosenTopology chosen = read_platform(point).topology;
  const auto asked = static_cast<NodeId>(point.get(topology_nodes, whole_in(1, limits::nodes)));
  const NodeId nodes = point.has(topology_nodes) ? asked : chosen.nodes.value_or(asked);
  const auto topology = chosen.make(nodes);
  return Record{}
      .set("topology", chosen.name)
      .include(point.has(machine_parameter::platform) ? measure_routes(*topology, nodes)
                                                      : measure_wiring(*topology));
}

void show_topologies(const Invocation& invocation) {
  if (!invocation.world.is_root()) return;
  std::vector<Record> records;
  for (const Settings& point : invocation.settings.sweep(topology_options))
    records.push_back(measure_topology(point));
  if (invocation.settings.has(json_parameter)) return print_json(records);
  for (Record& record : records) {
    if (!record.has("bisection_width")) continue;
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
