#pragma once

#include "gridcube/reserve/parameters.hpp"
#include "gridcube/runtime/sweep.hpp"

namespace gridcube::reserve {

// `gridcube schedule`: one run for each point.
const Subject& subject();

}  // namespace gridcube::reserve
