#pragma once

#include <filesystem>

#include "gridcube/platform/platform.hpp"

namespace gridcube {

// The keys of a machine file that are no options.
namespace machine_key {
inline constexpr Parameter cores{"cores", "node.cores", "", ""};
inline constexpr Parameter speed{"speed", "node.speed", "", ""};
inline constexpr Parameter cache{"cache", "node.cache", "", ""};
inline constexpr Parameter cache_bandwidth{"cache-bandwidth", "node.cache_bandwidth", "", ""};
inline constexpr Parameter port_latency{"port-latency", "port.latency", "", ""};
inline constexpr Parameter port_gap{"port-gap", "port.gap", "", ""};
inline constexpr Parameter burst{"burst", "link.burst", "", ""};
inline constexpr Parameter matching{"matching", "library.matching", "", ""};
inline constexpr Parameter packing{"packing", "library.packing", "", ""};
}  // namespace machine_key

inline constexpr int machine_format_version = 2;

struct MachineFile {
  // Still as text, so that options can override them.
  Settings settings;
  std::vector<AlgorithmRule> rules;
  std::vector<SlowdownCurve> slowdowns;
  Origin origin;
  std::map<std::string, std::vector<Rate>> rates;
  std::vector<TimedSize> mpi_times;
};

// Whole bytes.
std::int64_t parse_size(std::string_view text);

// A path, or the name of a machine that is shipped.
MachineFile read_machine_file(const std::string& name);

}  // namespace gridcube
