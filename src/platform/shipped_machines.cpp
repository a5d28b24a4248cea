#include "platform/shipped_machines.hpp"

#include <algorithm>
#include <filesystem>

#include "gridcube/core/text.hpp"

namespace gridcube {
namespace {

struct ShippedMachine {
  std::string_view name;
  std::string_view text;
};

constexpr auto shipped_machines = std::to_array<ShippedMachine>({
#include <shipped_machines.inc>
});

}  // namespace

std::optional<std::string_view> find_shipped_machine(const std::string& name) {
  const auto* found = std::ranges::find(shipped_machines, lower_case(name), &ShippedMachine::name);
  std::error_code ignored;
  if (found == shipped_machines.end() || std::filesystem::is_regular_file(name, ignored))
    return std::nullopt;
  return found->text;
}

std::vector<std::string_view> shipped_machine_names() {
  std::vector<std::string_view> names(shipped_machines.size());
  std::ranges::transform(shipped_machines, names.begin(), &ShippedMachine::name);
  return names;
}

}  // namespace gridcube
