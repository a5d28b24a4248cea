#include "cube/router.hpp"

#include <algorithm>
#include <bit>

namespace gridcube::cube {

// Its port, or the free slot where that belongs. In a full table, a stranger's.
Router::Port& Router::slot_for(NodeId here, NodeId neighbour) {
  const std::size_t mask = ports_.size() - 1;
  // In a cube this is the link's dimension, so that no two collide.
  const auto bits = static_cast<std::uint64_t>(here ^ neighbour);
  std::size_t slot = std::countr_zero(bits) + ((bits & (bits - 1)) * 0x9e3779b97f4a7c15 >> 40);
  for (std::size_t tried = 0; tried < mask; ++tried, ++slot) {
    if (const NodeId to = ports_[slot & mask].to; to == neighbour || to < 0) break;
  }
  return ports_[slot & mask];
}

Router::Port& Router::port_to(NodeId here, NodeId neighbour) {
  if (used_ > 0) {
    if (Port& port = slot_for(here, neighbour); port.to == neighbour) return port;
  }
  constexpr std::size_t largest_filled = 32;
  if (++used_ > (ports_.size() <= largest_filled ? ports_.size() : ports_.size() / 4 * 3)) {
    for (const Port& port :
         std::exchange(ports_, std::vector<Port>(std::max<std::size_t>(2 * ports_.size(), 1)))) {
      if (port.to >= 0) slot_for(here, port.to) = port;
    }
  }
  return slot_for(here, neighbour) = {neighbour};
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
  const std::int64_t bytes = head.bytes;
  Port& port = port_to(here, next);
  ++port.messages;
  port.bytes += bytes;
  if (machine.link.is_free()) return context.send(next, std::move(packet), {});

  const Time now = context.now();
  const Time start = std::max(now, port.free_at);
  port.free_at = start + machine.hold(bytes);
  // Under cut-through the head moves on at once, and only the destination waits for the tail.
  const bool whole = machine.switching == Switching::store_and_forward || next == head.destination;
  context.send(next, std::move(packet),
               (whole ? port.free_at : start) + machine.link.latency - now);
}

void Router::append_loads(NodeId here, std::vector<LinkLoad>& loads) const {
  for (const Port& port : ports_) {
    if (port.to >= 0) loads.push_back({here, port.to, port.messages, port.bytes});
  }
  std::ranges::sort(std::span(loads).last(used_), {}, &LinkLoad::to);
}

}  // namespace gridcube::cube
