#pragma once

#include <span>

#include "cli/command.hpp"

namespace gridcube::cli {

// Before the commands are made, since a plug-in may add options to them.
void load_plugins(std::span<char*> arguments);

// Fills in `invocation`, loads its plug-ins, and gives the command that it names. Null if it asks
// only for help or the version, which rank 0 has then printed.
const Command* parse_arguments(std::span<const Command> commands, std::span<char*> arguments,
                               Invocation& invocation);

}  // namespace gridcube::cli
