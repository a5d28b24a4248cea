#pragma once

#include <utility>
#include <vector>

#include "network/algorithms/catalogue.hpp"

namespace gridcube::network::algorithms {

// Reads `allreduce=ring+bcast=pipeline:8KiB`. A comma or a semicolon also separates.
std::vector<std::pair<Collective, Choice>> parse_overrides(std::string_view text);

}  // namespace gridcube::network::algorithms
