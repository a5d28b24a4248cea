#pragma once

#include <filesystem>

#include "gridcube/platform/platform.hpp"

namespace gridcube {

// The keys of a machine file that are no options.
inline constexpr Parameter node_cores_key{"cores", "node.cores", "", ""};
inline constexpr Parameter node_speed_key{"speed", "node.speed", "", ""};

struct MachineFile {
  // Still as text, so that options can override them.
  Settings settings;
  std::map<std::string, std::vector<Rate>> rates;
  std::vector<TimedSize> mpi_times;
};

MachineFile read_machine_file(const std::filesystem::path& file);

}  // namespace gridcube
