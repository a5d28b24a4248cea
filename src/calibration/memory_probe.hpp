#pragma once

#include "gridcube/platform/platform.hpp"
#include "gridcube/runtime/world.hpp"

namespace gridcube::calibration {

// Collective; whole only on rank 0. The memory's bandwidth and a core's share of the caches, from
// the first `cores` ranks going through ever larger arrays at once.
Platform::Node measure_memory(World& world, int cores);

}  // namespace gridcube::calibration
