#include "platform/switched_direct.hpp"

#include <algorithm>

namespace gridcube {

SwitchedDirect::SwitchedDirect(std::shared_ptr<const Topology> direct, NodeId nodes,
                               NodeId nodes_per_switch, double link_width)
    : SwitchedTopology(fill_leaves(nodes, nodes_per_switch, direct->nodes()), direct->nodes()),
      direct_(std::move(direct)),
      nodes_per_switch_(std::min(nodes_per_switch, nodes)),
      link_width_(link_width) {
  if (direct_->switches() > 0)
    throw bad_input("this topology has switches of its own.\nLeave out `nodes_per_switch`.");
}

Metrics SwitchedDirect::metrics() const {
  Metrics metrics = direct_->metrics();
  metrics.degree += nodes_per_switch_;
  metrics.links += nodes();
  metrics.diameter = 0;
  measure_distances(metrics);

  // The switches' own bisection, and the links of the nodes that must then change sides.
  const std::int64_t half = nodes() / 2;
  const std::int64_t empty_places = std::int64_t{switches()} * nodes_per_switch_ - nodes();
  const std::int64_t places_in_half = std::int64_t{switches() / 2} * nodes_per_switch_;
  const std::int64_t moved =
      std::max(std::abs(places_in_half - half), std::abs(places_in_half - empty_places - half));
  metrics.bisection_width = std::min(half, metrics.bisection_width + moved);
  metrics.bisection_is_exact = switches() == 1;
  if (empty_places > 0) metrics.symmetric.reset();
  return metrics;
}

}  // namespace gridcube
