#include "gridcube/core/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace gridcube {

double quantile(std::vector<double> values, double share) {
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
  std::nth_element(values.begin(), below, values.end());
  if (below + 1 == values.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, values.end()),
                   position - std::floor(position));
}

Estimate estimate_mean(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  if (values.size() < 2) return {mean, std::nullopt};
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double t = boost::math::quantile(boost::math::students_t(count - 1), 0.975);
  return {mean, t * std::sqrt(squares / (count - 1) / count)};
}

Median estimate_median(std::vector<double> values) {
  std::ranges::sort(values);
  const boost::math::binomial below(static_cast<double>(values.size()), 0.5);
  const auto confidence = [&](std::size_t dropped) {
    return 1 - 2 * cdf(below, static_cast<double>(dropped));
  };
  std::size_t dropped = 0;
  while (confidence(dropped + 1) >= 0.95) ++dropped;
  return {quantile(values, 0.5), values[dropped], values[values.size() - 1 - dropped],
          confidence(dropped)};
}

}  // namespace gridcube
