#pragma once

#include "calibration/measurement.hpp"
#include "gridcube/platform/platform.hpp"
#include "gridcube/results/run.hpp"
#include "gridcube/runtime/world.hpp"

namespace gridcube::calibration {

struct Comparison {
  Point point;
  double measured_s = 0;
  double predicted_s = 0;

  // Never below 1.
  double factor() const { return std::max(predicted_s / measured_s, measured_s / predicted_s); }
};

// Collective; whole only on rank 0. `on_point` is told how many have ended.
std::vector<Comparison> compare(World& world, const Platform& platform,
                                std::span<const Measurement> times,
                                const std::function<void(std::size_t)>& on_point = {});

// `points`, `median_factor` and `p90_factor`.
Record score(std::span<const Comparison> comparisons);

// A row for each, with the keys of `gridcube validate`.
Table comparison_table(std::span<const Comparison> comparisons);

}  // namespace gridcube::calibration
