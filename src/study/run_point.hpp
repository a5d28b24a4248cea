#pragma once

#include "study/folder.hpp"

namespace gridcube::study {

// Leaves the point's result file, or throws. `world` is a single process without MPI.
void run_point(World& world, const Point& point, const Folder& folder);

}  // namespace gridcube::study
