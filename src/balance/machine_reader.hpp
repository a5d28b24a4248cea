#pragma once

#include "balance/scenario_file.hpp"
#include "gridcube/runtime/sweep.hpp"

namespace gridcube::balance {

// Whether a machine gives the grid, and not a shape.
bool names_machine(const Settings& point);
// Whether its file also gives the speeds.
bool names_machine_file(const Settings& point);

// A scenario with its PEs, their speeds and their links.
Scenario read_machine(const World& world, const ScenarioFile& file, const Settings& point,
                      Clock clock);

void add_unused_of_machine(Unused& unused, const ScenarioFile& file, const Settings& point);

}  // namespace gridcube::balance
