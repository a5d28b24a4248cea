#pragma once

#include "report/run_groups.hpp"

namespace gridcube::report {

// Those of `bench`, of `replay` and of a study's own command.
Runs timed_runs(const Runs& runs);

// The timed runs, by their kind, program and scaling.
std::vector<Runs> families_of(const Runs& runs);

// A study runs each node count apart, so its runs store no speedup. This gives every run of a curve
// one against the curve's smallest count. A run that stores one against that count keeps it.
void add_baselines(std::span<StoredRun> runs);

}  // namespace gridcube::report
