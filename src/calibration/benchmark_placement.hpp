#pragma once

#include "calibration/benchmark_files.hpp"
#include "calibration/benchmark_output.hpp"

namespace gridcube::calibration {

// What the user said of a file's ranks.
enum class FilePlacement { usual, between_nodes, within_node };

struct PlacedTable {
  // Without its bytes.
  Point point;
  // A note, if anything had to be assumed.
  std::string assumption;
};

PlacedTable place_table(const BenchmarkTable& table, FilePlacement placement,
                        const BenchmarkFiles& given);

}  // namespace gridcube::calibration
