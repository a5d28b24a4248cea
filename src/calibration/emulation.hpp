#pragma once

#include "calibration/measurement.hpp"
#include "gridcube/network/schedule.hpp"
#include "gridcube/platform/platform.hpp"
#include "gridcube/runtime/world.hpp"

namespace gridcube::calibration {

struct Emulated {
  // On the virtual clock, of what a `Measurement` times.
  double seconds = 0;
  std::int64_t messages = 0;
};

// Collective; whole only on rank 0. It runs the program that `gridcube bench` does.
Emulated emulate(World& world, const Platform& platform, const Point& point);

// The logarithm of the emulated time over the measured one, in a world of one rank.
double log_error(World& world, const Platform& platform, const Measurement& measured);

// Its collective, with its sizes and ranks, if it is one.
std::optional<network::CollectiveCall> collective_at(const Point& point);

// What half a round trip costs an empty and a large message, with one rank on a node or with both.
Link pingpong_cost(const Platform& platform, std::int32_t ranks_per_node);

}  // namespace gridcube::calibration
