#pragma once

#include "gridcube/farm/farm.hpp"

namespace gridcube::farm {

struct ShellCommand {
  // Its line in the list, or its value in the range.
  std::int64_t id = 0;
  std::string text;
  // How many before it have the same text.
  std::int64_t occurrence = 0;
};

struct CommandList {
  std::vector<ShellCommand> commands;
  // Only for a template whose holes are all `{}`: it, and each command's value.
  std::string pattern;
  std::vector<std::string> values;
};

CommandList read_commands(const Settings& options);

}  // namespace gridcube::farm
