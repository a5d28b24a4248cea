#pragma once

#include <optional>

#include "gridcube/core/text.hpp"

namespace gridcube {

// `strong` or `weak`.
inline bool parse_is_weak(std::string_view text) {
  return choose(text, std::to_array<std::string_view>({"strong", "weak"})) == 1;
}

struct Scaling {
  double speedup = 0;
  double efficiency = 0;
  // The serial fraction that would explain the speedup by Amdahl's law. One node gives none.
  std::optional<double> karp_flatt;
};

// For the same problem on one node and on `nodes`.
inline Scaling strong_scaling(double one_node_s, double time_s, double nodes) {
  const double speedup = one_node_s / time_s;
  if (nodes == 1) return {speedup, speedup, std::nullopt};
  return {speedup, speedup / nodes, (1 / speedup - 1 / nodes) / (1 - 1 / nodes)};
}

// For a problem that grows with the nodes. The speedup is Gustafson's scaled one.
inline Scaling weak_scaling(double one_node_s, double time_s, double nodes) {
  return {nodes * one_node_s / time_s, one_node_s / time_s, std::nullopt};
}

}  // namespace gridcube
