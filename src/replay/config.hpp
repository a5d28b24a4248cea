#pragma once

#include "network/job_options.hpp"
#include "replay/replayer.hpp"

namespace gridcube::replay {

// A recording, and the machine on which it is replayed.
struct Config {
  std::shared_ptr<const StreamReader> recording;
  // Its speed is in recorded nanoseconds a second.
  Platform platform;
  std::shared_ptr<const Topology> topology;
  std::int32_t ranks_per_node = 1;
  // By recorded rank, its place among the nodes' cores.
  std::vector<Rank> places;

  network::Job job() const {
    return {platform, *topology, Clock::virtual_time, static_cast<Rank>(places.size()),
            ranks_per_node};
  }
};

// Refuses one that cannot be replayed.
std::shared_ptr<const StreamReader> open_recording(const std::string& file);
Rank ranks_of(const StreamReader& recording);

Config read_config(std::shared_ptr<const StreamReader> recording, const Settings& point);

// Whole only on rank 0.
struct Result {
  network::Execution execution;
  // By recorded rank.
  std::vector<RankTimes> times;
  std::vector<Flow> flows;
};

// Collective.
Result run(World& world, const Config& config);
// Collective. Only the time, which every rank gets.
Duration time_of(World& world, const Config& config);

}  // namespace gridcube::replay
