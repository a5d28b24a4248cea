#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace gridcube {

struct SlurmSwitch {
  std::string name;
  // Those that are linked to it. No other switch has them.
  std::vector<std::string> hosts;
  // Positions in the list of switches. Generated files have cycles.
  std::vector<std::int32_t> children;
};

// A `topology.conf`, or the output of `scontrol show topology`. Some switch has a host.
std::vector<SlurmSwitch> read_slurm_switches(const std::filesystem::path& file);

}  // namespace gridcube
