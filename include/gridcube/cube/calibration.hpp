#pragma once

#include "gridcube/platform/platform.hpp"
#include "gridcube/runtime/world.hpp"

namespace gridcube::cube {

// Collective; whole only on rank 0. Times messages between ranks 0 and 1, and every program that
// has a size, on one rank and on all.
Platform calibrate(World& world);

// From the rates of one node if `nodes` is 1, and otherwise from those of several. Interpolates in
// the logarithm of the size, and holds the end values beyond the ends.
double speed_at(std::vector<Rate> rates, double size, std::int64_t nodes);

}  // namespace gridcube::cube
