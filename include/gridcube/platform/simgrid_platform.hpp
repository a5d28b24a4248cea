#pragma once

#include <filesystem>

#include "gridcube/platform/platform.hpp"

namespace gridcube {

// The hosts, links and routes of a SimGrid platform file, as docs/simgrid.md describes. The
// topology throws when it is asked for a route that the file does not have.
Platform read_simgrid_machine(const std::filesystem::path& file);

}  // namespace gridcube
