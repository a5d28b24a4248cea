#include "platform/topology_arguments.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "gridcube/core/distribution.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube {

TopologyArguments::TopologyArguments(std::string_view text) {
  for (const std::string_view argument : parse_call(text).arguments) {
    const std::size_t equals = argument.find('=');
    if (equals == std::string_view::npos) {
      if (!argument.empty()) sides_.emplace_back(argument);
      continue;
    }
    std::string name = lower_case(trim(argument.substr(0, equals)));
    std::ranges::replace(name, '-', '_');
    if (!named_.emplace(name, trim(argument.substr(equals + 1))).second)
      throw bad_input("{} is given twice.\nLeave one out.", quote(name));
  }
}

void TopologyArguments::allow(std::initializer_list<std::string_view> names,
                              std::size_t sides) const {
  for (const auto& [name, value] : named_) {
    if (std::ranges::count(names, name) == 0) {
      throw bad_input("this topology has no parameter {}.\n{}", quote(name),
                      suggest(name, {names.begin(), names.end()}));
    }
  }
  if (sides_.empty() || sides_.size() == sides) return;
  if (sides == 0) {
    throw bad_input("{} has no name.\nWrite name=value, with one of {}.", quote(sides_[0]),
                    fmt::join(names.begin(), names.end(), ", "));
  }
  throw bad_input("this topology takes {} side{}, not {}.\nWrite it like ({}).", sides,
                  sides == 1 ? "" : "s", sides_.size(), fmt::join(std::vector(sides, 4), ","));
}

}  // namespace gridcube
