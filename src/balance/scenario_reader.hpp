#pragma once

#include "balance/scenario_file.hpp"
#include "gridcube/balance/balance.hpp"

namespace gridcube::balance {

// Collective. `point` is one of the file's sweep. All is checked, but for the workload's file.
Comparison read_comparison(World& world, const ScenarioFile& file, const Settings& point);

// True if speeds and tasks are the defaults that were fitted to the paper's results.
bool is_fitted(const ScenarioFile& file, const Settings& point);

}  // namespace gridcube::balance
