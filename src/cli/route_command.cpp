#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "cli/command.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/platform/built_in_topologies.hpp"
#include "gridcube/platform/platform_reader.hpp"
#include "gridcube/results/pending_file.hpp"
#include "platform/route.hpp"
#include "report/network_plot.hpp"

namespace gridcube::cli {
namespace {

constexpr Parameter route_source{"source", "", "", "A node, like 6 or 0b0110, or a host's name"};
constexpr Parameter route_destination{"destination", "", "", "A node"};
constexpr Parameter route_nodes{
    "nodes", "", "",
    "The node count; the default is the topology's own, or the smallest cube that holds both"};

constexpr Parameter route_picture{
    "plot", "", "", "An .svg or .pdf file for a picture of the network with the route",
    Parameter::Form::path};

std::string describe_cost(const Link& link) {
  return fmt::format(
      "{} and {}", format_seconds(to_seconds(link.latency)),
      std::isinf(link.bytes_per_s) ? "unlimited bandwidth" : format_bytes(link.bytes_per_s) + "/s");
}

std::string explain_cube_hop(NodeId from, NodeId to, NodeId destination) {
  const int bit = std::countr_zero<unsigned>(from ^ to);
  const bool lowest = bit == std::countr_zero<unsigned>(from ^ destination);
  return fmt::format("bit {}, the lowest that differs{}", bit,
                     lowest ? "" : " and leads to a node that exists");
}

void explain_route(const Topology& topology, const Route& route) {
  const bool cube = dynamic_cast<const Hypercube*>(&topology) != nullptr;
  const auto bits =
      std::max<int>(static_cast<int>(std::bit_width<unsigned>(topology.nodes() - 1)), 1);
  const auto name = [&](NodeId node) {
    return cube ? fmt::format("{0:0{1}b} ({0})", node, bits) : topology.vertex_name(node);
  };
  const NodeId destination = route.path.back();
  fmt::print("From {} to {}: {} hop{}\n", name(route.path.front()), name(destination),
             route.links.size(), route.links.size() == 1 ? "" : "s");
  for (const auto& [from, hop, cost] : route.links) {
    if (cube) {
      fmt::print("  {} -> {}: {}\n", name(from), name(hop.to),
                 explain_cube_hop(from, hop.to, destination));
    } else {
      fmt::print("  {}: {}\n", topology.link_name(from, hop.port), describe_cost(cost));
    }
  }
  fmt::print("The modelled route has {}{}.\n", describe_cost(route.cost),
             route.links.empty() ? "" : " at its narrowest");
}

std::string route_json(Record record, const Topology& topology, const Route& route) {
  std::string json = to_json(record.set("hops", std::ssize(route.links))
                                 .set("path", Integers(route.path.begin(), route.path.end()))
                                 .set("source", topology.vertex_name(route.path.front()))
                                 .set("destination", topology.vertex_name(route.path.back()))
                                 .set("latency_s", to_seconds(route.cost.latency))
                                 .set("bandwidth_bytes_per_s", route.cost.bytes_per_s));
  // A record holds no list of texts.
  Texts links;
  for (const Route::CrossedLink& link : route.links)
    links.push_back(json_text(topology.link_name(link.from, link.hop.port)));
  return json.insert(json.size() - 1, fmt::format(R"(,"links":[{}])", fmt::join(links, ",")));
}

NodeId default_route_nodes(const Settings& point, const ChosenTopology& chosen) {
  const auto number = [](std::string_view text) { return parse_node(text, limits::nodes); };
  const NodeId highest =
      std::max(point.get(route_source, number), point.get(route_destination, number));
  const bool has_parameters = chosen.name.ends_with(')');
  return has_parameters ? highest + 1 : static_cast<NodeId>(std::bit_ceil<unsigned>(highest + 1));
}

NodeId parse_route_end(std::string_view text, const Topology& topology, NodeId nodes) {
  const std::optional<NodeId> host = topology.find_node(text);
  if (host && *host >= nodes)
    throw bad_input("{} is not among the first {} nodes.\nLeave out --nodes.", quote(text), nodes);
  if (host) return *host;
  const bool has_names = topology.find_node(topology.vertex_name(0)).has_value();
  if (has_names && text.find_first_not_of("0123456789b") != std::string_view::npos) {
    throw bad_input("the machine has no host {}.\nIts hosts go from {} to {}.", quote(text),
                    quote(topology.vertex_name(0)), quote(topology.vertex_name(nodes - 1)));
  }
  return parse_node(text, nodes);
}

void show_route(const Settings& point) {
  const Platform platform = read_platform(point);
  const ChosenTopology& chosen = platform.topology;
  std::optional<NodeId> job = point.find(route_nodes, [](std::string_view text) {
    return static_cast<NodeId>(parse_whole(text, 1, limits::nodes));
  });
  if (!job && !chosen.nodes) job = default_route_nodes(point, chosen);
  // A topology with a size of its own comes whole, even for a job of one node.
  const auto topology = chosen.make(job.value_or(1));
  const NodeId nodes = job.value_or(topology->nodes());
  const auto end = [&](std::string_view text) { return parse_route_end(text, *topology, nodes); };
  const Route route = follow_route(
      platform, *topology, {point.get(route_source, end), point.get(route_destination, end)});
  if (point.has(route_picture)) {
    const report::PlotFormat format = report::plot_format_of(point.text(route_picture));
    PendingFile file(point.text(route_picture), point.flag(force_parameter));
    const report::Plot plot = report::route_plot(*topology, chosen.name, route.path);
    file.publish(report::draw_plots({&plot, 1}, format).front());
  }
  if (!point.has(json_parameter)) return explain_route(*topology, route);
  fmt::print("{}\n", route_json(Record{}.set("topology", chosen.name).set("nodes", nodes),
                                *topology, route));
}

}  // namespace

Command route_command() {
  using namespace machine_parameter;
  const std::vector<const Parameter*> options{
      &route_source, &route_destination, &route_nodes,     &topology_parameter,
      &machine,      &platform,          &latency,         &bandwidth,
      &delay,        &route_picture,     &force_parameter, &json_parameter};
  return {"route",
          "Show the route between two nodes",
          options,
          {&route_source, &route_destination},
          "",
          [options](const Invocation& invocation) {
            if (!invocation.world.is_root()) return;
            const std::vector<Settings> points = invocation.settings.sweep(options);
            if (points.size() > 1)
              invocation.settings.refuse(route_picture,
                                         "a picture has one route, and these lists make several.");
            for (const Settings& point : points) show_route(point);
          }};
}

}  // namespace gridcube::cli
