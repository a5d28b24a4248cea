#pragma once

#include <span>

#include "gridcube/results/run.hpp"

namespace gridcube::cli {

// Adds lines that name what any of these runs skipped or ignored in its workload.
void add_input_caption(Texts& lines, std::span<const Record> runs);

}  // namespace gridcube::cli
