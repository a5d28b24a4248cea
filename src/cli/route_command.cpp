#include <bit>

#include "cli/command.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/platform/built_in_topologies.hpp"

namespace gridcube::cli {
namespace {

constexpr Parameter route_source{"source", "", "", "A node, like 6 or 0b0110"};
constexpr Parameter route_destination{"destination", "", "", "A node"};
constexpr Parameter route_nodes{"nodes", "", "",
                                "The node count; the default is the smallest cube that holds both"};

void explain_hops(const Topology& topology, const std::vector<NodeId>& path) {
  const bool cube = dynamic_cast<const Hypercube*>(&topology) != nullptr;
  const auto bits =
      std::max<int>(static_cast<int>(std::bit_width<unsigned>(topology.nodes() - 1)), 1);
  const auto name = [&](NodeId vertex) {
    if (vertex >= topology.nodes()) return fmt::format("switch {}", vertex);
    return cube ? fmt::format("{0:0{1}b} ({0})", vertex, bits) : std::to_string(vertex);
  };
  fmt::print("From {} to {}: {} hop{}\n", name(path.front()), name(path.back()), path.size() - 1,
             path.size() == 2 ? "" : "s");
  for (std::size_t hop = 1; hop < path.size(); ++hop) {
    fmt::print("  {} -> {}", name(path[hop - 1]), name(path[hop]));
    const int bit = std::countr_zero<unsigned>(path[hop - 1] ^ path[hop]);
    const bool lowest = bit == std::countr_zero<unsigned>(path[hop - 1] ^ path.back());
    if (cube)
      fmt::print(": bit {}, the lowest that differs{}", bit,
                 lowest ? "" : " and leads to a node that exists");
    fmt::print("\n");
  }
}

void show_route(const Settings& settings) {
  const auto node = [&](const Parameter& end, NodeId nodes) {
    return settings.get(end, [&](std::string_view text) { return parse_node(text, nodes); });
  };
  const auto highest = static_cast<unsigned>(node(route_source, limits::nodes) |
                                             node(route_destination, limits::nodes));
  const auto nodes = static_cast<NodeId>(
      settings.find(route_nodes, whole_in(1, limits::nodes)).value_or(std::bit_ceil(highest + 1)));
  const auto [name, make] = settings.get(topology_parameter, topologies().parser());
  const auto topology = make(nodes);
  const auto path = topology->route(node(route_source, nodes), node(route_destination, nodes));
  if (!settings.has(json_parameter)) return explain_hops(*topology, path);
  fmt::print("{}\n", to_json(Record{}
                                 .set("topology", name)
                                 .set("nodes", nodes)
                                 .set("hops", std::ssize(path) - 1)
                                 .set("path", Integers(path.begin(), path.end()))));
}

}  // namespace

Command route_command() {
  const std::vector<const Parameter*> options{&route_source, &route_destination, &route_nodes,
                                              &topology_parameter, &json_parameter};
  return {"route",
          "Show the route between two nodes",
          options,
          {&route_source, &route_destination},
          "",
          [options](const Invocation& invocation) {
            if (!invocation.world.is_root()) return;
            for (const Settings& point : invocation.settings.sweep(options)) show_route(point);
          }};
}

}  // namespace gridcube::cli
