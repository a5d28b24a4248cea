#pragma once

#include "calibration/fit.hpp"
#include "gridcube/runtime/world.hpp"

namespace gridcube::calibration {

// Collective; whole only on rank 0. Measures the job's first host or two, and fits a machine to
// that. `known` is as for `fit_machine`.
Calibration calibrate_here(World& world, Platform known, Duration budget);

}  // namespace gridcube::calibration
