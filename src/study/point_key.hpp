#pragma once

#include "gridcube/study/study.hpp"

namespace gridcube::study {

// Gives each point its command line and its key, and drops those that are there twice.
void name_points(Study& study);

}  // namespace gridcube::study
