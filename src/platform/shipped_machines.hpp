#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The files of `machines/`, which are built into the library.
namespace gridcube {

// Its text, in any letter case. A file of that name comes first.
std::optional<std::string_view> find_shipped_machine(const std::string& name);

std::vector<std::string_view> shipped_machine_names();

}  // namespace gridcube
