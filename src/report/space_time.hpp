#pragma once

#include "report/page.hpp"
#include "report/stored_run.hpp"

namespace gridcube::report {

// Diagrams of a run's timeline: whole, and if that is too dense to show each call, also a part.
void add_space_time(Page& page, const StoredRun& run);

}  // namespace gridcube::report
