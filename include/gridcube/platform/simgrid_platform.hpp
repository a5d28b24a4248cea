#pragma once

#include <filesystem>
#include <optional>

#include "gridcube/platform/grid.hpp"
#include "gridcube/platform/platform.hpp"

namespace gridcube {

// The hosts, links and routes of a SimGrid platform file, as docs/simgrid.md describes. The
// topology throws when it is asked for a route that the file does not have.
Platform read_simgrid_machine(const std::filesystem::path& file);

struct SimgridGrid {
  Shape shape;
  std::vector<double> speeds;
  // The slowest that the file declares at each level, if any.
  PerLevel<std::optional<Link>> links;
};

// A SimGrid platform file. Each site, a zone just inside the outermost one, becomes a cluster. Each
// `<cluster>` becomes a network, as do a zone's own `<host>`s together, and each core a PE.
SimgridGrid read_simgrid_platform(const std::filesystem::path& file);

}  // namespace gridcube
