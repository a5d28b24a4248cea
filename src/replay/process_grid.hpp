#pragma once

#include "replay/traffic_graph.hpp"

namespace gridcube::replay {

// The Cartesian grid in which a program's ranks send to their neighbours, however they are
// numbered.
struct ProcessGrid {
  std::vector<Rank> sides;
  // By cell, with the first side counting fastest.
  std::vector<Rank> ranks;
};

// Empty unless the heavier edges make such a grid of up to four dimensions, open or periodic.
std::optional<ProcessGrid> find_process_grid(const Graph& graph);

}  // namespace gridcube::replay
