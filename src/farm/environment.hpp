#pragma once

#include <string>
#include <vector>

namespace gridcube::farm {

// This process's variables, as `NAME=value`, without those of its launcher. With them, a command
// that uses MPI would take itself for one of our ranks.
std::vector<std::string> users_environment();

}  // namespace gridcube::farm
