#pragma once

#include "balance/scenario_file.hpp"

namespace gridcube::balance {

// Collective. Checks all of a point's options, and gives its scenario without a workload.
Scenario read_setting(World& world, const ScenarioFile& file, const Settings& point, Clock clock);

// Collective. `point` is one of the file's sweep. Only rank 0 reads the workload.
Scenario read_scenario(World& world, const ScenarioFile& file, const Settings& point, Clock clock);

// True if speeds and tasks are the defaults that were fitted to the paper's results.
bool is_fitted(const ScenarioFile& file, const Settings& point);

}  // namespace gridcube::balance
