#pragma once

#include <vector>

#include "gridcube/network/link_load.hpp"
#include "gridcube/network/transit.hpp"
#include "gridcube/platform/platform.hpp"
#include "gridcube/runtime/actor.hpp"

namespace gridcube::network {

// What all the routers of one run know.
class Fabric {
 public:
  // `actor_of` says, for each vertex, which actor holds its router.
  Fabric(const Platform& platform, const Topology& topology, std::vector<ActorId> actor_of);

  const Topology& topology() const { return topology_; }
  // No message between two vertices is quicker.
  Duration lookahead() const;
  // Of an empty message that waits for nothing.
  Duration latency(NodeId source, NodeId destination) const;

 private:
  friend class Router;

  struct Cost {
    // With the delay multiplier.
    Link link;
    bool follows_curve = false;
    // How much of its idle time it can make up for.
    Duration credit{};
    // Most messages have the size of the one before.
    std::int64_t last_bytes = -1;
    Duration last_hold{};
  };

  // What one message pays on one link.
  struct Toll {
    Duration hold;
    Duration latency;
  };

  Toll toll(Cost& cost, const Transit& transit) const;
  Hop checked_hop(NodeId here, Journey& journey) const;
  std::int32_t cost_of(NodeId here, std::int32_t port);
  Duration hold(Cost& cost, std::int64_t bytes) const;

  const Platform& platform_;
  const Topology& topology_;
  NodeId vertices_;
  // With the delay multiplier.
  Platform::Port port_;
  std::vector<ActorId> actor_of_;
  // Each different cost once, the usual one first.
  std::vector<Cost> costs_;
  std::map<std::tuple<Duration, double, bool>, std::int32_t> cost_index_;
};

// Owns one vertex's links. Each carries one message at a time, first come first served.
class Router {
 public:
  // Sends a message on its next hop, and gives the time at which its last byte has left. Its head
  // begins with a `Transit`. Whoever gets it calls this again, until it `has_arrived`.
  Time forward(Context& context, Fabric& fabric, NodeId here, Message message);

  // Nodes in step take their turns in order, and use the same ports.
  void prefetch_port_like(const Router& earlier) const {
    if (earlier.last_slot_ >= ports_.size()) return;
    __builtin_prefetch(&ports_[earlier.last_slot_]);
    __builtin_prefetch(&ports_[earlier.last_slot_].ordered_until);
  }

  std::size_t links_used() const { return used_; }
  void append_loads(NodeId here, std::vector<LinkLoad>& loads) const;

 private:
  struct Port {
    std::int32_t number = -1;
    std::int32_t cost = 0;
    std::int64_t messages = 0;
    std::int64_t bytes = 0;
    Time free_at{};
    // When the last `ordered` message reaches the next vertex.
    Time ordered_until{};
  };

  Port& slot_for(NodeId here, std::int32_t number);
  Port& open_port(Fabric& fabric, NodeId here, std::int32_t number);

  // An open hash table of those in use: idle links cost nothing, and a hop touches one cache line.
  std::vector<Port> ports_;
  std::uint32_t used_ = 0;
  std::uint32_t last_slot_ = 0;
};

}  // namespace gridcube::network
