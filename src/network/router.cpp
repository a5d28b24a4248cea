#include "network/router.hpp"

#include <algorithm>
#include <bit>

#include "network/stamp.hpp"

namespace gridcube::network {

Fabric::Fabric(const Platform& platform, const Topology& topology, std::vector<ActorId> actor_of)
    : platform_(platform),
      topology_(topology),
      vertices_(topology.vertices()),
      port_{platform.delayed(platform.port.latency), platform.delayed(platform.port.gap)},
      actor_of_(std::move(actor_of)),
      costs_{{platform.delayed(platform.link), !platform.curve.empty()}} {
  costs_[0].credit = from_seconds(platform.burst_bytes / costs_[0].link.bytes_per_s);
}

Duration Fabric::lookahead() const {
  float least = 1;
  for (const SlowdownCurve& curve : platform_.mpi.slowdowns) {
    for (const SlowdownCurve::Knot& knot : curve.knots)
      least = std::min(least, knot.slowdown.between_nodes);
  }
  return slowed(platform_.delayed(topology_.least_latency(platform_.link)), least);
}

Hop Fabric::checked_hop(NodeId here, Journey& journey) const {
  const Hop hop = topology_.hop(here, journey);
  // A route may pass a vertex twice, as when it turns at a third group.
  if (hop.to < 0 || hop.to >= vertices_ || ++journey.hops > 2 * vertices_) {
    throw run_failed("the topology's route from {} to {} never arrives", journey.source,
                     journey.destination);
  }
  return hop;
}

Duration Fabric::latency(NodeId source, NodeId destination) const {
  Duration total = port_.latency;
  Journey journey{source, destination};
  for (NodeId here = source; here != destination;) {
    const Hop hop = checked_hop(here, journey);
    if (hop.port != Hop::no_port) {
      const Link link = topology_.link(here, hop.port, platform_.link);
      total += link.latency == platform_.link.latency ? costs_[0].link.latency
                                                      : platform_.delayed(link).latency;
    }
    here = hop.to;
  }
  return total;
}

std::int32_t Fabric::cost_of(NodeId here, std::int32_t port) {
  const Link link = topology_.link(here, port, platform_.link);
  if (link == platform_.link) return 0;
  const auto [entry, is_new] = cost_index_.try_emplace(
      {link.latency, link.bytes_per_s, link.is_shared}, static_cast<std::int32_t>(costs_.size()));
  if (is_new) costs_.push_back({.link = platform_.delayed(link), .credit = costs_[0].credit});
  return entry->second;
}

Duration Fabric::hold(Cost& cost, std::int64_t bytes) const {
  if (bytes == cost.last_bytes) return cost.last_hold;
  cost.last_bytes = bytes;
  const std::vector<TimedSize>& curve = platform_.curve;
  const auto size = static_cast<double>(bytes);
  const auto above = cost.follows_curve
                         ? std::ranges::lower_bound(curve, size, {}, &TimedSize::bytes)
                         : curve.end();
  if (above == curve.end()) return cost.last_hold = cost.link.hold(bytes);
  const TimedSize below = above == curve.begin() ? TimedSize{-1, above->seconds} : above[-1];
  const double share = (size - below.bytes) / (above->bytes - below.bytes);
  return cost.last_hold = from_seconds(platform_.delay / platform_.bandwidth_factor *
                                       std::lerp(below.seconds, above->seconds, share));
}

Fabric::Toll Fabric::toll(Cost& cost, const Transit& transit) const {
  Toll toll{transit.lane == Lane::notice ? Duration{} : hold(cost, transit.bytes),
            cost.link.latency};
  const bool leaves_node = transit.journey.hops == 1;
  if (leaves_node) toll.latency += port_.latency;
  if (leaves_node || transit.has_arrived) toll.hold += port_.gap;
  return {slowed(toll.hold, transit.slowdown), slowed(toll.latency, transit.slowdown)};
}

// The port, or the free slot where that belongs. In a full table, a stranger's.
Router::Port& Router::slot_for(NodeId here, std::int32_t number) {
  const std::size_t mask = ports_.size() - 1;
  // In a cube this is the link's dimension, so that no two collide.
  const auto bits = static_cast<std::uint64_t>(here ^ number);
  std::size_t slot = std::countr_zero(bits) + ((bits & (bits - 1)) * 0x9e3779b97f4a7c15 >> 40);
  for (std::size_t tried = 0; tried < mask; ++tried, ++slot) {
    if (const std::int32_t there = ports_[slot & mask].number; there == number || there < 0) break;
  }
  return ports_[slot & mask];
}

Router::Port& Router::open_port(Fabric& fabric, NodeId here, std::int32_t number) {
  constexpr std::size_t largest_filled = 32;
  if (++used_ > (ports_.size() <= largest_filled ? ports_.size() : ports_.size() / 4 * 3)) {
    std::vector<Port> old(std::max<std::size_t>(2 * ports_.size(), 1));
    old.swap(ports_);
    for (const Port& port : old) {
      if (port.number >= 0) slot_for(here, port.number) = port;
    }
  }
  return slot_for(here, number) = {number, fabric.cost_of(here, number)};
}

Time Router::forward(Context& context, Fabric& fabric, NodeId here, Message message) {
  Transit& transit = message.head<Transit>();
  const Hop hop = fabric.checked_hop(here, transit.journey);
  transit.has_arrived = hop.to == transit.journey.destination;
  const ActorId next = transit.has_arrived ? transit.receiver : fabric.actor_of_[hop.to];
  const Time now = context.now();
  const Time tail = now + transit.lag;
  if (hop.port == Hop::no_port) {
    const Duration delay = transit.has_arrived ? transit.lag : Duration{};
    context.send(next, std::move(message), delay);
    return tail;
  }

  Port* port = used_ > 0 ? &slot_for(here, hop.port) : nullptr;
  if (port == nullptr || port->number != hop.port) port = &open_port(fabric, here, hop.port);
  last_slot_ = static_cast<std::uint32_t>(port - ports_.data());
  Fabric::Cost& cost = fabric.costs_[port->cost];
  const Fabric::Toll toll = fabric.toll(cost, transit);
  Time start = now;
  Time end = now;
  if (transit.lane != Lane::notice) {
    ++port->messages;
    port->bytes += transit.bytes;
    const Time booked = cost.link.is_shared ? std::max(now - cost.credit, port->free_at) : now;
    port->free_at = booked + toll.hold;
    start = std::max(now, booked);
    // A narrower link before this one may still be delivering the last bytes.
    end = std::max(port->free_at, tail);
  }
  // Under cut-through the head moves on at once, and only the destination waits for the tail.
  const bool whole =
      fabric.platform_.switching == Switching::store_and_forward || transit.has_arrived;
  Time arrives = (whole ? end : start) + toll.latency;
  if (transit.lane != Lane::bulk) {
    arrives = std::max(arrives, port->ordered_until);
    port->ordered_until = arrives;
  }
  if (transit.is_stamped) {
    Path& path = stamp_of(message).path;
    path.add(Cause::latency, toll.latency);
    if (transit.journey.hops > 1) path.add(Cause::contention, start - now);
  }
  transit.lag = std::max(end + toll.latency - arrives, Duration{});
  context.send(next, std::move(message), arrives - now);
  return end;
}

void Router::append_loads(NodeId here, std::vector<LinkLoad>& loads) const {
  const std::size_t first = loads.size();
  for (const Port& port : ports_) {
    if (port.messages > 0) loads.push_back({here, port.number, port.messages, port.bytes});
  }
  std::ranges::sort(std::span(loads).subspan(first), {}, &LinkLoad::port);
}

}  // namespace gridcube::network
