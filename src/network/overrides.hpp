#pragma once

#include <utility>
#include <vector>

#include "network/algorithms/catalogue.hpp"

namespace gridcube::network::algorithms {

// From names like `bcast` and `pipeline:8KiB`, which stand at `place`.
std::pair<Collective, Choice> parse_override(std::string_view collective, std::string_view choice,
                                             std::string_view place);

// Reads `allreduce=ring+bcast=pipeline:8KiB`. A comma or a semicolon also separates.
std::vector<std::pair<Collective, Choice>> parse_overrides(std::string_view text);

}  // namespace gridcube::network::algorithms
