#pragma once

#include "replay/excerpt.hpp"

// Ways to find the part of a run that matters. Each throws if it finds none.
namespace gridcube::replay {

// Between the program's calls of MPI_Pcontrol.
Region marked_region(const Recording& recording);

// From the first to the last of the steps that repeat and take most of the time.
Region main_loop(const Recording& recording);

// All but what a run of no steps does too.
Region beyond_startup(const Recording& recording, const Recording& startup);

}  // namespace gridcube::replay
