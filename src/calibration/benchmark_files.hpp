#pragma once

#include <optional>

#include "calibration/measurement.hpp"

namespace gridcube::calibration {

// The output of the Intel MPI Benchmarks and of the OSU micro-benchmarks, and what it does not say.
struct BenchmarkFiles {
  std::vector<std::string> files;
  // Two-rank files whose ranks were not where their program usually has them.
  std::vector<std::string> between_nodes;
  std::vector<std::string> within_node;
  std::optional<std::int32_t> ranks_per_node;
  // Of OSU's collectives.
  std::optional<std::int32_t> nodes;
};

// Where a point was repeated, its median.
Measurements read_benchmark_files(const BenchmarkFiles& given);

}  // namespace gridcube::calibration
