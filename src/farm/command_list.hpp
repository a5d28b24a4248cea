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

std::vector<ShellCommand> read_commands(const Settings& options);

// The value goes into a shell variable, and `{}` becomes that variable. So it is never read as
// code, whatever quotes the template puts around it.
std::string fill_template(std::string_view pattern, std::string_view value);

}  // namespace gridcube::farm
