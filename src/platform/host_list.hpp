#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gridcube {

inline constexpr std::size_t most_listed_hosts = 1 << 18;

// Slurm's `tux[0-3,12],rack[1-2]n[01-16]`, written out. A range pads to the width of its first
// number.
std::vector<std::string> expand_host_list(std::string_view list);

}  // namespace gridcube
