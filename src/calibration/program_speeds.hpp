#pragma once

#include "gridcube/platform/platform.hpp"
#include "gridcube/runtime/world.hpp"

namespace gridcube::calibration {

// One node program at one size, on one rank or on a whole node.
struct ProgramTime {
  std::string program;
  std::int64_t size = 0;
  int ranks = 1;
  // The median of its runs on the wall clock, as `bench` gives it.
  double seconds = 0;
};

// Collective; whole only on rank 0. Every program that has a size, at as many sizes as fit.
std::vector<ProgramTime> time_programs(World& world, int cores, Duration budget);

// The node's memory bandwidth, or more if a program was quicker than that would let it be.
double memory_bandwidth_for(std::span<const ProgramTime> times, const Platform::Node& node);

// The speeds at which the virtual clock gives those times on `platform`.
std::map<std::string, std::vector<Rate>> fit_speeds(std::span<const ProgramTime> times,
                                                    const Platform& platform);

}  // namespace gridcube::calibration
