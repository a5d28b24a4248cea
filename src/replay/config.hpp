#pragma once

#include "network/job_options.hpp"
#include "replay/replayer.hpp"

namespace gridcube::replay {

// A recording, and the machine on which it is replayed.
struct Config {
  RecordingPointer recording;
  // Its speed is in recorded nanoseconds a second.
  Platform platform;
  std::shared_ptr<const Topology> topology;
  std::int32_t ranks_per_node = 1;
  // By recorded rank, its place among the nodes' cores.
  std::vector<Rank> places;
  // Each step of the program takes as long as it usually does.
  bool is_steady = false;

  network::Job job() const {
    return {platform, *topology, Clock::virtual_time, static_cast<Rank>(places.size()),
            ranks_per_node};
  }
};

Config read_config(RecordingPointer recording, const Settings& point);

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
