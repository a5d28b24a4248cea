#include "gridcube/platform/built_in_topologies.hpp"

#include <algorithm>
#include <bit>

namespace gridcube {

NodeId Hypercube::next_hop(NodeId here, NodeId destination) const {
  // Some differing bit always leads to a node that exists: one that is set here, or else any.
  for (NodeId differing = here ^ destination;; differing &= differing - 1) {
    const NodeId neighbour = here ^ (differing & -differing);
    if (neighbour < nodes()) return neighbour;
  }
}

Metrics Hypercube::metrics() const {
  const std::int64_t count = nodes();
  const auto dimensions = static_cast<std::int64_t>(std::bit_width<unsigned>(nodes() - 1));
  const bool full = std::has_single_bit<unsigned>(nodes());
  Metrics metrics{.degree = dimensions,
                  .diameter = dimensions,
                  .bisection_width = count / 2,
                  .bisection_is_exact = full,
                  .wire_length = dimensions == 0 ? 0.0 : 1 << (dimensions - 1) / 3,
                  .layout = "address bits dealt in turn to three axes",
                  .symmetric = full};
  double total_distance = 0;
  for (std::int64_t bit = 1; bit < count; bit *= 2) {
    // Each node that has the bit set has a link in that dimension.
    const std::int64_t set =
        count / (2 * bit) * bit + std::max<std::int64_t>(count % (2 * bit) - bit, 0);
    metrics.links += set;
    total_distance += static_cast<double>(2 * set * (count - set));
  }
  metrics.mean_distance = mean_over_pairs(total_distance);
  return metrics;
}

}  // namespace gridcube
