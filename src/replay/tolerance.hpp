#pragma once

#include "replay/production.hpp"

namespace gridcube::replay {

// Collective. The latency at which the program takes 5% longer than `time`, if there is one.
std::optional<double> tolerated_latency_s(World& world, const Production& production,
                                          Duration time);

}  // namespace gridcube::replay
