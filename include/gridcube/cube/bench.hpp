#pragma once

#include "gridcube/cube/benchmark.hpp"
#include "gridcube/cube/machine.hpp"
#include "gridcube/runtime/sweep.hpp"

namespace gridcube::cube {

// One execution of a program.
struct Config {
  Registry<Benchmark>::Entry program;
  // Its nodes are the job's ranks.
  Problem problem;
  Platform platform;
  Clock clock = Clock::virtual_time;
  std::int32_t ranks_per_node = 1;
  network::Profiling profiling = network::Profiling::off;

  NodeId nodes() const { return problem.nodes / ranks_per_node; }
};

// Whole only on rank 0.
struct Result {
  // Of the program, or of one call of an MPI benchmark.
  double time_s = 0;
  // Null for the real library's own calls, whose traffic is not seen.
  std::shared_ptr<const Topology> topology;
  Execution execution;
  // The program's answer, which it has checked.
  Value value;
  // Of an MPI benchmark: those that `time_s` is the mean of.
  std::int64_t rounds = 0;
};

// Collective.
Result run(World& world, const Config& config);

// `gridcube bench`: one run for each node count at each point.
const Subject& subject();

// How many ranks a point of it puts on each node.
std::int32_t ranks_per_node_at(const Settings& point);

}  // namespace gridcube::cube
