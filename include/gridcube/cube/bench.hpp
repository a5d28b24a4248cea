#pragma once

#include "gridcube/cube/parameters.hpp"
#include "gridcube/results/run.hpp"
#include "gridcube/runtime/world.hpp"

namespace gridcube::cube {

// Collective. `gridcube bench`: one run for each node count at each point of the sweep.
void bench(World& world, const Settings& options, const RunSink& sink);

}  // namespace gridcube::cube
