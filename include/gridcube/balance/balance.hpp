#pragma once

#include "gridcube/balance/parameters.hpp"
#include "gridcube/balance/scenario.hpp"

namespace gridcube::balance {

// Collective. `gridcube balance`: every policy at every point of the sweep.
void compare_policies(World& world, const Settings& options, const RunSink& sink);

}  // namespace gridcube::balance
