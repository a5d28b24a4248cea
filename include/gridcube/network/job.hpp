#pragma once

#include "gridcube/network/link_load.hpp"
#include "gridcube/network/profile.hpp"
#include "gridcube/platform/platform.hpp"
#include "gridcube/runtime/engine.hpp"

namespace gridcube::network {

enum class Profiling { off, on, with_timeline };

// Ranks on a machine. They fill its first nodes in order. With no library or eager limit in the
// platform, collectives follow the cube's spanning tree and no send waits for its receive.
struct Job {
  const Platform& platform;
  const Topology& topology;
  // On the wall clock each rank is a real one with a node to itself, and a link that is not free
  // holds real messages back.
  Clock clock = Clock::virtual_time;
  Rank ranks = 1;
  std::int32_t ranks_per_node = 1;
  Profiling profiling = Profiling::off;
  // By rank, the number that the program knows it by, if that is another.
  std::span<const Rank> program_ranks;

  Rank program_rank(Rank rank) const { return program_ranks.empty() ? rank : program_ranks[rank]; }

  NodeId nodes() const { return (ranks - 1) / ranks_per_node + 1; }
};

// Whole only on the real rank 0.
struct Execution {
  // Until the last rank's program ended.
  Duration time{};
  // Real time taken.
  Duration wall{};
  // Real ranks.
  int ranks_used = 1;
  // Sent from one rank to another, and those of them that left their node.
  std::int64_t messages = 0;
  std::int64_t network_messages = 0;
  std::int64_t network_bytes = 0;
  // The links that carried any, in order.
  std::vector<LinkLoad> links;
  // Null unless the job asked for it.
  std::shared_ptr<const Profile> profile;
};

}  // namespace gridcube::network
