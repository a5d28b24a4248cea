#pragma once

#include "replay/config.hpp"

namespace gridcube::replay {

// Makes all compute take `scale` times its recorded time.
void scale_compute(Config& config, double scale);

// Collective. The scale at which the replay takes `time`.
double fit_compute_scale(World& world, Config config, Duration time);

}  // namespace gridcube::replay
