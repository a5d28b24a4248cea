#pragma once

#include <span>

#include "gridcube/results/run.hpp"

namespace gridcube::cli {

// Lines that say what the links, the nodes and the library of some timed runs were.
Texts machine_caption(std::span<const Record> runs);

}  // namespace gridcube::cli
