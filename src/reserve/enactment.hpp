#pragma once

#include "gridcube/reserve/scheduler.hpp"
#include "gridcube/runtime/engine.hpp"

namespace gridcube::reserve {

// Collective. Carries out rank 0's schedule with a rank for each node: a job's ranks meet when its
// slot comes, and then work for its length. The starts and finishes become the measured ones.
Outcome enact(World& world, std::vector<Fate>& fates, Timing timing);

}  // namespace gridcube::reserve
