#include "platform/simgrid/zoned_topology.hpp"

#include "gridcube/core/text.hpp"

namespace gridcube::simgrid {
namespace {

constexpr int slot_bits = 15;

std::size_t slot_of(NodeId source, NodeId destination) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  const auto pair = static_cast<std::uint64_t>(source * limits::nodes + destination);
  return (pair * golden_ratio) >> (64 - slot_bits);
}

}  // namespace

ZonedTopology::ZonedTopology(std::string file, Links links, Zones zones, NodeOrder order)
    : Topology(static_cast<NodeId>(order.points.size())),
      file_(std::move(file)),
      links_(std::move(links)),
      zones_(std::move(zones)),
      order_(std::move(order)),
      node_of_(zones_.count(), -1),
      recent_(1 << slot_bits) {
  for (NodeId node = 0; node < nodes(); ++node) node_of_[order_.points[node]] = node;
}

const std::vector<LinkId>& ZonedTopology::links_between(NodeId source, NodeId destination) const {
  KnownRoute& known = recent_[slot_of(source, destination)];
  if (known.source == source && known.destination == destination) return known.links;
  known.source = -1;
  known.links.clear();
  Route route(zones_, order_.points[source], known.links);
  if (!route.go_to(order_.points[destination]) || known.links.empty()) {
    throw bad_input("{}: no links lead from {} to {}.\nAdd a route between them.", file_,
                    quote(vertex_name(source)), quote(vertex_name(destination)));
  }
  known.source = source;
  known.destination = destination;
  return known.links;
}

Hop ZonedTopology::hop(NodeId /*here*/, const Journey& journey) const {
  if (links_.count() == 0) return {journey.destination, journey.destination};
  const std::vector<LinkId>& links = links_between(journey.source, journey.destination);
  const bool is_last = journey.hops >= std::ssize(links);
  return {is_last ? journey.destination : nodes() + links[journey.hops],
          journey.hops == 0 ? Hop::no_port : 0};
}

NodeId ZonedTopology::next_hop(NodeId here, NodeId destination) const {
  if (here >= nodes())
    throw run_failed("a route on a SimGrid platform depends on its source.\nFollow it with `hop`.");
  return hop(here, {here, destination}).to;
}

Link ZonedTopology::link(NodeId here, std::int32_t /*port*/, const Link& usual) const {
  return here < nodes() ? usual : links_.cost(here - nodes());
}

NodeId ZonedTopology::far_end(NodeId here, std::int32_t port) const {
  return here < nodes() ? port : here;
}

std::string ZonedTopology::vertex_name(NodeId vertex) const {
  return vertex < nodes() ? zones_.name(order_.points[vertex]) : links_.name(vertex - nodes());
}

std::string ZonedTopology::link_name(NodeId here, std::int32_t port) const {
  return here < nodes() ? Topology::link_name(here, port) : vertex_name(here);
}

std::optional<NodeId> ZonedTopology::find_node(std::string_view name) const {
  const std::optional<PointId> point = zones_.find(name);
  if (!point || node_of_[*point] < 0) return std::nullopt;
  return node_of_[*point];
}

Metrics ZonedTopology::metrics() const {
  throw bad_input(
      "{} lists the links of each route, but not how they are wired, so it has no degree or "
      "bisection.\nAsk `gridcube route` about two of its hosts.",
      file_);
}

}  // namespace gridcube::simgrid
