#pragma once

#include "gridcube/network/header.hpp"
#include "gridcube/network/job.hpp"
#include "network/library.hpp"
#include "network/memory_bus.hpp"
#include "network/profiler.hpp"
#include "network/router.hpp"

namespace gridcube::network {

class Endpoint;

struct Outgoing {
  Rank to = 0;
  std::int64_t context = 0;
  Tag tag = 0;
  // As links count it. Real ranks pad the payload to that.
  std::int64_t bytes = 0;
  std::span<const std::byte> payload;
  // It waits for its receive, however small it is.
  bool is_synchronous = false;
  std::int64_t whole_count = 0;
  // Null for a plain send.
  const CollectiveCall* part_of = nullptr;
  // If its collective has one of its own.
  std::optional<Slowdown> slowdown;
};

// One execution of a job, as far as this process holds it: the routers, the nodes' memories, and
// what the endpoints share. Rank k is actor k, and the vertices that hold no rank follow.
class Network final : private Actor {
 public:
  Network(World& world, const Job& job);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network() override = default;

  const Job& job() const { return job_; }
  const Library& library() const { return library_; }
  // Nothing if its messages are plain sends.
  std::optional<Slowdown> slowdown_of(const CollectiveCall& call) const;
  // Spares a division. Compilers see through a test for equality, and divide anyway.
  NodeId node_of(Rank rank) const {
    return job_.ranks_per_node > 1 ? rank / job_.ranks_per_node : rank;
  }
  // Such a send has ended as soon as it has been made.
  bool is_eager(const Outgoing& outgoing) const {
    return !outgoing.is_synchronous && outgoing.bytes <= eager_bytes_;
  }
  // Of a communicator with these members.
  Layout layout_of(std::span<const Rank> members) const;

  // The ranks that this process plays are consecutive.
  Rank first_own_rank() const { return first_own_; }
  Rank own_ranks() const { return own_; }

  // Collective. Each of those ranks has its endpoint by now. Throws on all processes if one throws,
  // or if the ranks deadlock.
  Execution run();

 private:
  friend class Endpoint;

  // Of a rank's messages within its node.
  struct Copies {
    Time free_at{};
    Time ordered_until{};
  };

  // It is also the actor of every vertex that holds no rank.
  void on_start(Context& context) override { context_ = &context; }
  void on_message(Context& context, Message message) override;
  void on_timer(Context& /*context*/, Token /*token*/) override {}

  // Sends a message on from `here`, and gives the time at which its last byte has left.
  Time forward(NodeId here, Message message) {
    const Time left = routers_[here].forward(*context_, fabric_, here, std::move(message));
    constexpr NodeId ahead = 8;
    if (here + ahead < std::ssize(routers_))
      routers_[here + ahead].prefetch_port_like(routers_[here]);
    return left;
  }
  // The same for one between two ranks of a node.
  Time copy_within(NodeId node, Rank sender, Message message);
  Duration latency(NodeId from, NodeId to) const;
  // Sets what a calibrated machine adds to a message's costs.
  void price(const Outgoing& outgoing, Transit& transit) const;

  void place_actors();
  void refuse_deadlock() const;
  std::vector<LinkLoad> link_loads() const;

  World& world_;
  Job job_;
  Library library_;
  std::int64_t eager_bytes_;
  bool prices_messages_;
  Fabric fabric_;
  Context* context_ = nullptr;
  Cast cast_;
  Rank first_own_ = 0;
  Rank own_ = 0;
  // By vertex.
  std::vector<Router> routers_;
  // By node and by rank, unless copying is free.
  std::vector<Time> memory_free_at_;
  std::vector<Copies> copies_;
  // By node and by rank, once a computation has used the memory.
  std::vector<MemoryBus> buses_;
  std::vector<MemoryBus::Ticket> tickets_;
  Execution execution_;
  std::unique_ptr<Profiler> profiler_;
};

}  // namespace gridcube::network
