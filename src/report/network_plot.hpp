#pragma once

#include "gridcube/platform/topology.hpp"
#include "report/plot.hpp"

namespace gridcube::report {

// The network, with arrows along `path`.
Plot route_plot(const Topology& topology, std::string_view name, std::span<const NodeId> path);

// The network of a run, with each link in the colour of its bytes. `links` is the run's table.
Plot link_load_plot(const Record& run, const Table& links);

}  // namespace gridcube::report
