#pragma once

#include <string_view>
#include <vector>

#include "gridcube/core/random.hpp"

namespace gridcube {

// `name(argument, ...)`, or a bare name.
struct Call {
  std::string_view name;
  std::vector<std::string_view> arguments;
};

Call parse_call(std::string_view text);

// A distribution of values that are not negative.
struct Distribution {
  enum class Shape {
    constant,     // (value)
    uniform,      // (least, most)
    exponential,  // (mean)
    lognormal,    // (median, sigma of the logarithm)
    pareto,       // (least, tail index)
  };

  Shape shape = Shape::constant;
  double first = 0;
  double second = 0;

  double draw(Random& random) const;
};

// A bare value is a constant. `parse_value` reads the arguments that carry a unit.
Distribution parse_distribution(std::string_view text, double (*parse_value)(std::string_view));
inline auto distribution_of(double (*parse_value)(std::string_view)) {
  return [parse_value](std::string_view text) { return parse_distribution(text, parse_value); };
}

}  // namespace gridcube
