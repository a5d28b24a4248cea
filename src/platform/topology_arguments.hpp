#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gridcube/core/error.hpp"

namespace gridcube {

// What stands in the brackets of `torus3d(4,4,8, nodes_per_switch=2)`.
class TopologyArguments {
 public:
  TopologyArguments() = default;
  explicit TopologyArguments(std::string_view text);

  bool empty() const { return sides_.empty() && named_.empty(); }
  // Those without a name.
  const std::vector<std::string>& sides() const { return sides_; }

  // Throws if another name was given, or sides other than none or `sides`.
  void allow(std::initializer_list<std::string_view> names, std::size_t sides = 0) const;

  template <class Parse>
  auto find(const std::string& name, Parse parse) const try {
    return named_.contains(name) ? std::optional{parse(named_.at(name))} : std::nullopt;
  } catch (const Error& error) {
    throw error.at(name);
  }

  template <class Parse>
  auto require(const std::string& name, Parse parse) const {
    const auto value = find(name, parse);
    if (!value) throw bad_input("this topology needs `{0}`.\nAdd it, like `({0}=16)`.", name);
    return *value;
  }

 private:
  std::vector<std::string> sides_;
  std::map<std::string, std::string> named_;
};

}  // namespace gridcube
