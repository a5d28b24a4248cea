#pragma once

#include "gridcube/cube/benchmark.hpp"
#include "gridcube/cube/machine.hpp"
#include "gridcube/runtime/sweep.hpp"

namespace gridcube::cube {

// One execution of a program.
struct Config {
  Registry<Benchmark>::Entry program;
  Registry<MakeTopology>::Entry topology;
  Machine machine;
  Problem problem;
};

// Whole only on rank 0.
struct Result {
  Execution execution;
  // The program's answer, which it has checked.
  Value value;
};

// Collective.
Result run(World& world, const Config& config);

// `gridcube bench`: one run for each node count at each point.
const Subject& subject();

}  // namespace gridcube::cube
