#pragma once

#include "cube/network.hpp"
#include "replay/rank_player.hpp"

namespace gridcube::replay {

// A recording, and the machine on which it is replayed.
struct Config {
  std::shared_ptr<const StreamReader> recording;
  NodeId ranks = 0;
  Registry<MakeTopology>::Entry topology;
  std::uint64_t seed = 1;
  std::vector<NodeId> node_of;
  std::int64_t eager_bytes = 0;
  cube::Network network;
  Distribution speed;

  cube::Machine machine() const { return network.machine(Clock::virtual_time, speed, seed); }
};

Config read_config(std::shared_ptr<const StreamReader> recording, const Settings& point);

// Whole only on rank 0.
struct Result {
  cube::Execution execution;
  std::vector<Tally> tallies;
  std::vector<Flow> flows;
};

// Collective.
Result run(World& world, const Config& config);
// Collective. Only the time, which every rank gets.
Duration time_of(World& world, const Config& config);

}  // namespace gridcube::replay
