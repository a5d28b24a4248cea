#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace gridcube {

// The folders of this process's control groups and of all above them, any of which may limit it.
// Slurm puts a job's limits several levels above its tasks. `controller` is for version 1.
std::vector<std::filesystem::path> control_groups(std::string_view controller);

}  // namespace gridcube
