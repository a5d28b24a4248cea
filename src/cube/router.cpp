#include "cube/router.hpp"

#include <algorithm>

namespace gridcube::cube {

Router::Port& Router::port_to(NodeId neighbour) {
  const auto found = std::ranges::lower_bound(ports_, neighbour, {}, &Port::to);
  return found != ports_.end() && found->to == neighbour ? *found
                                                         : *ports_.insert(found, {neighbour});
}

void Router::forward(Context& context, const Topology& topology, const Machine& machine,
                     NodeId here, Message packet) {
  Packet::Head& head = packet.head<Packet::Head>();
  const NodeId next = topology.next_hop(here, head.destination);
  if (const NodeId vertices = topology.vertices();
      next < 0 || next >= vertices || ++head.hops >= vertices) {
    throw run_failed("the topology's route from {} to {} never arrives", head.source,
                     head.destination);
  }
  const auto bytes = std::ssize(packet.items<Packet::Head, std::byte>());
  Port& port = port_to(next);
  ++port.messages;
  port.bytes += bytes;
  if (machine.link.is_free()) return context.send(next, std::move(packet), {});

  const Time now = context.now();
  const Time start = std::max(now, port.free_at);
  port.free_at = start + machine.link.hold(bytes);
  // Under cut-through the head moves on at once, and only the destination waits for the tail.
  const bool whole = machine.switching == Switching::store_and_forward || next == head.destination;
  context.send(next, std::move(packet),
               (whole ? port.free_at : start) + machine.link.latency - now);
}

void Router::append_loads(NodeId here, std::vector<LinkLoad>& loads) const {
  for (const Port& port : ports_) loads.push_back({here, port.to, port.messages, port.bytes});
}

}  // namespace gridcube::cube
