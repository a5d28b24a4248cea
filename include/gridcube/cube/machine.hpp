#pragma once

#include <functional>
#include <vector>

#include "gridcube/core/distribution.hpp"
#include "gridcube/cube/node.hpp"
#include "gridcube/platform/link.hpp"
#include "gridcube/runtime/engine.hpp"

namespace gridcube::cube {

enum class Switching { store_and_forward, cut_through };
inline constexpr auto switching_names =
    std::to_array<std::string_view>({"store-and-forward", "cut-through"});

struct TimedSize {
  double bytes = 0;
  double seconds = 0;
};

// What a program runs on. On the wall clock node k is rank k, and a link that is not free holds
// real messages back.
struct Machine {
  Clock clock = Clock::virtual_time;
  Link link;
  Switching switching = Switching::store_and_forward;
  // Operations per second, drawn for each node.
  Distribution speed{Distribution::Shape::constant, 1e9};
  std::uint64_t seed = 1;

  // If not empty, how long messages of rising sizes hold a link, in place of its bandwidth.
  std::vector<TimedSize> curve;

  double speed_of(NodeId node) const;
  // The mean over the first `nodes`, unless all have one speed.
  std::optional<double> drawn_speed(NodeId nodes) const;
  Duration hold(std::int64_t bytes) const;
};

// The traffic on one directed link.
struct LinkLoad {
  NodeId from = 0;
  NodeId to = 0;
  std::int64_t messages = 0;
  std::int64_t bytes = 0;
};

// Whole only on rank 0.
struct Execution {
  // Until the last node's program ended.
  Duration time{};
  // Real time taken.
  Duration wall{};
  int ranks_used = 1;
  // Sent from one node to another.
  std::int64_t messages = 0;
  // The links that carried any, in order.
  std::vector<LinkLoad> links;
};

// Throws if the wall clock lacks a rank for each node.
void check_ranks(const World& world, NodeId nodes);

// Collective. Runs `program` on every node. Throws on all ranks if one throws or they deadlock.
// `prepare` is called for each node, on its rank, before the clock starts.

Execution execute(World& world, const Topology& topology, const Machine& machine,
                  const std::function<Program(Node&)>& program,
                  const std::function<void(NodeId)>& prepare = {});

}  // namespace gridcube::cube
