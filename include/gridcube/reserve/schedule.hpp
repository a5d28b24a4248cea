#pragma once

#include "gridcube/reserve/parameters.hpp"
#include "gridcube/results/run.hpp"
#include "gridcube/runtime/world.hpp"

namespace gridcube::reserve {

// Collective. `gridcube schedule`: one run for each point of the sweep.
void schedule(World& world, const Settings& options, const RunSink& sink);

}  // namespace gridcube::reserve
