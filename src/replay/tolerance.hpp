#pragma once

#include "replay/config.hpp"

namespace gridcube::replay {

// Collective. The latency at which the program takes 5% longer than `time`, if there is one.
std::optional<double> tolerated_latency_s(World& world, Config config, Duration time);

}  // namespace gridcube::replay
