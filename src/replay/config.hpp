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
  // Those are then still to be found.
  bool optimizes_places = false;
  network::Profiling profiling = network::Profiling::off;

  network::Job job() const {
    return {platform,       *topology, Clock::virtual_time, static_cast<Rank>(places.size()),
            ranks_per_node, profiling};
  }
};

Config read_config(RecordingPointer recording, const Settings& point);

// Each rank takes the next free core of its node.
std::vector<Rank> places_on(std::span<const NodeId> nodes, std::int32_t ranks_per_node);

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
// The same, but as another job.
Duration time_of(World& world, const Config& config, network::Job job);

}  // namespace gridcube::replay
