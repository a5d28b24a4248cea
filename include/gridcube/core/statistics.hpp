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

// With a distribution-free interval between two of the values: the narrowest that has 95%
// confidence, or else their range, whose confidence is less. One value has none.
struct Median {
  double median = 0;
  double low = 0;
  double high = 0;
  double confidence = 0;
};

Median estimate_median(std::vector<double> values);

}  // namespace gridcube
