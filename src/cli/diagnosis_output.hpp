#pragma once

#include "gridcube/results/run.hpp"

namespace gridcube::cli {

// Follows the table of `bench` or `replay`: the efficiencies, the verdicts and the what-ifs.
void print_diagnosis(std::span<const Record> runs, Parameters parameters);

}  // namespace gridcube::cli
