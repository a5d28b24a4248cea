#pragma once

#include "gridcube/platform/parameters.hpp"
#include "gridcube/platform/platform.hpp"

namespace gridcube {

Parameters machine_parameters();

// The machine that a point's options describe. They override its platform file, and that overrides
// its machine file. `curve`, and the options for speed and for ranks per node, are the caller's.
Platform read_platform(const Settings& point);

// Adds those parameters that `point` does not give, and that its files may give instead.
void add_defaults_replaced_by_files(const Settings& point, std::vector<const Parameter*>& replaced);

// A machine file. It has no place for `hosts`, `curve`, `seed` or a spread of speeds.
std::string to_toml(const Platform& platform);

}  // namespace gridcube
