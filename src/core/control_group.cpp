#include "core/control_group.hpp"

#include <algorithm>
#include <fstream>

#include "gridcube/core/text.hpp"

namespace gridcube {

std::vector<std::filesystem::path> control_groups(std::string_view controller) {
  std::vector<std::filesystem::path> folders;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const auto fields = split(line, ':');
    if (fields.size() != 3) continue;
    if (!fields[1].empty() && std::ranges::count(split(fields[1], ','), controller) == 0) continue;
    folders.push_back(std::filesystem::path("/sys/fs/cgroup") / fields[1]);
    for (const auto& part : std::filesystem::path(fields[2]).relative_path())
      folders.push_back(folders.back() / part);
  }
  return folders;
}

}  // namespace gridcube
