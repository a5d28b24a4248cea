#pragma once

#include "core/shell_readers.hpp"
#include "gridcube/core/error.hpp"

namespace gridcube {

// A line of bash with holes, written `{name}`. `${name}` is the shell's own, and `\{name}` is text.
class ShellTemplate {
 public:
  // Throws if a quote or a bracket is not closed.
  ShellTemplate(std::string_view pattern, std::vector<std::string> hole_names);

  bool has(std::string_view name) const;

  // Takes a value for each name, and quotes it so that it stays one word of text. Throws if a value
  // could be more than that: in arithmetic, or in code for another shell or an interpreter.
  std::string fill(std::span<const std::string> values) const;

 private:
  std::string spell(std::size_t hole, const std::string& value, std::string_view before) const;
  void check(std::size_t hole, const std::string& value) const;
  Error refusal(std::size_t hole, const std::string& value, std::string_view cause) const;
  std::size_t end_of(const ShellHole& hole) const;

  std::string pattern_;
  std::vector<std::string> names_;
  ShellOutline outline_;
  std::vector<ValueUse> uses_;
};

}  // namespace gridcube
