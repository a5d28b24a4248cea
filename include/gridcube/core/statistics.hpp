#pragma once

#include <optional>
#include <span>
#include <vector>

namespace gridcube {

// Interpolates between the two nearest values. `values` is not empty.
double quantile(std::vector<double> values, double share);

struct Estimate {
  double mean = 0;
  // Half the width of Student's 95% interval. One value gives none.
  std::optional<double> margin;
};

Estimate estimate_mean(std::span<const double> values);

}  // namespace gridcube
