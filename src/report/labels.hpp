#pragma once

#include "report/page.hpp"
#include "report/run_groups.hpp"

namespace gridcube::report {

// `measured, wall clock` or `emulated, virtual clock`.
std::string clock_label(const Record& run);

// A study's program is its whole command line, of which this is the start.
std::string program_label(const Record& run);

// Says for each group what was real in its runs, and what their model was.
void describe_machines(Page& page, std::span<const Runs> groups, const Differences& differences);

// Says what the readers of these runs' workloads skipped or ignored.
void describe_inputs(Page& page, const Runs& runs);

}  // namespace gridcube::report
