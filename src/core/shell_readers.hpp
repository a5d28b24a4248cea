#pragma once

#include "core/shell_syntax.hpp"

namespace gridcube {

// What becomes of a hole's value once bash has removed its quotes.
struct ValueUse {
  // From the most values allowed to the fewest.
  enum class Kind { text, format, code, pattern_code, integer };

  Kind kind = Kind::text;
  // The program or builtin that reads it so.
  std::string reader;
  // Even a harmless value needs quotes there, since it could be an operator or a pattern.
  bool needs_quotes = false;
};

// For each hole of the outline. It knows the common shells and interpreters by name, and follows a
// value through variables and from `echo` into a pipe, but not through files.
std::vector<ValueUse> find_value_uses(const ShellOutline& outline);

}  // namespace gridcube
