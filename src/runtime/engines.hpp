#pragma once

#include "gridcube/runtime/engine.hpp"

namespace gridcube {

Outcome run_on_wall_clock(World& world, const Cast& cast, const Timing& timing);
Outcome run_on_virtual_clock(World& world, const Cast& cast, const Timing& timing);

}  // namespace gridcube
