#pragma once

#include <span>

#include "gridcube/results/run.hpp"

namespace gridcube::cli {

// What was real in these balancing runs, and what the model was.
Texts balance_caption(std::span<const Record> runs);

}  // namespace gridcube::cli
