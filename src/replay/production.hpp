#pragma once

#include "cube/network.hpp"
#include "replay/rank_player.hpp"

namespace gridcube::replay {

// Whole only on rank 0.
struct Performance {
  cube::Execution execution;
  std::vector<Tally> tallies;
  std::vector<Flow> flows;
};

// A recording and the machine on which one point of a sweep plays it.
struct Production {
  Production(const StreamReader& file, const Settings& point);

  // These two are collective.
  Performance perform(World& world) const;
  Duration time_at(World& world, Duration latency) const;

  const StreamReader& recording;
  NodeId ranks;
  Registry<MakeTopology>::Entry topology;
  std::uint64_t seed;
  std::vector<NodeId> node_of;
  std::int64_t eager_bytes;
  cube::Network network;
  Distribution speed;

 private:
  cube::Execution play(World& world, Duration latency,
                       const std::function<void(const RankPlayer&)>& afterwards) const;
};

}  // namespace gridcube::replay
