#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "gridcube/platform/built_in_topologies.hpp"

namespace gridcube {

std::vector<NodeId> lattice_sides(NodeId nodes, int dimensions) {
  if (dimensions == 1) return {nodes};
  std::vector<NodeId> best;
  for (NodeId side = 1; side * side <= nodes; ++side) {
    if (nodes % side != 0) continue;
    std::vector<NodeId> sides = lattice_sides(nodes / side, dimensions - 1);
    sides.push_back(side);
    std::ranges::sort(sides, std::greater{});
    if (best.empty() || sides < best) best = sides;
  }
  return best;
}

Lattice::Lattice(std::vector<NodeId> sides, bool wraps)
    : Topology(std::reduce(sides.begin(), sides.end(), 1, std::multiplies{})),
      sides_(std::move(sides)),
      wraps_(wraps) {}

NodeId Lattice::next_hop(NodeId here, NodeId destination) const {
  for (NodeId stride = 1; const NodeId side : sides_) {
    const NodeId from = here / stride % side;
    const NodeId to = destination / stride % side;
    if (from != to) {
      const bool upward = wraps_ ? 2 * ((to - from + side) % side) <= side : to > from;
      return here + ((from + (upward ? 1 : side - 1)) % side - from) * stride;
    }
    stride *= side;
  }
  return here;
}

Metrics Lattice::metrics() const {
  Metrics metrics{.layout = fmt::format("{}{}", fmt::join(sides_, " x "), wraps_ ? ", folded" : ""),
                  .symmetric = true};
  const std::int64_t count = nodes();
  double total_distance = 0;
  // The cut crosses the longest side. If that is odd, its middle slice is cut in the same way.
  std::int64_t uncut = count;
  std::vector<NodeId> longest_first = sides_;
  std::ranges::sort(longest_first, std::greater{});
  for (const std::int64_t side : longest_first) {
    if (side == 1) continue;
    const bool loop = wraps_ && side > 2;
    const std::int64_t lines = count / side;
    metrics.degree += std::min<std::int64_t>(side - 1, 2);
    metrics.diameter += loop ? side / 2 : side - 1;
    metrics.links += lines * (loop ? side : side - 1);
    metrics.wire_length = std::max(metrics.wire_length, loop ? 2.0 : 1.0);
    const std::int64_t line_total_thirds = loop ? side * side / 4 * 3 : side * side - 1;
    total_distance +=
        static_cast<double>(line_total_thirds) / 3 * static_cast<double>(count * lines);
    metrics.bisection_width += uncut / side * (loop ? 2 : 1);
    uncut = side % 2 == 0 ? 0 : uncut / side;
    if (side > 2 && !loop) metrics.symmetric = false;
    if (side == 2 && wraps_ && longest_first[0] % 2 != 0) metrics.bisection_is_exact = false;
    if (side == 2) metrics.bisection_width = std::min(metrics.bisection_width, lines);
  }
  metrics.mean_distance = mean_over_pairs(total_distance);
  return metrics;
}

Metrics CompleteGraph::metrics() const {
  const std::int64_t count = nodes();
  const std::vector<NodeId> sides = lattice_sides(nodes(), 3);
  return {.degree = count - 1,
          .diameter = count > 1 ? 1 : 0,
          .links = count * (count - 1) / 2,
          .mean_distance = count > 1 ? 1.0 : 0.0,
          .bisection_width = count / 2 * (count - count / 2),
          .wire_length = sides[0] + sides[1] + sides[2] - 3.0,
          .layout = fmt::format("{}", fmt::join(sides, " x ")),
          .symmetric = true};
}

}  // namespace gridcube
