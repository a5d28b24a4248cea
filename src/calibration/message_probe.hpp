#pragma once

#include "calibration/measurement.hpp"
#include "gridcube/runtime/world.hpp"

namespace gridcube::calibration {

// Collective; whole only on rank 0. Times the MPI library's calls on one full node and on `nodes`,
// at sizes that rise for as long as the budget lasts.
Measurements time_messages(World& world, int nodes, int cores, Duration budget);

}  // namespace gridcube::calibration
