#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "gridcube/core/time.hpp"

namespace gridcube::calibration {

// The unknowns are logarithms, so that all have one scale and none can be negative.
struct LeastSquares {
  using Values = std::vector<double>;

  std::size_t residuals = 0;
  std::function<double(const Values& unknowns, std::size_t residual)> residual;
  // Spares the emulation of a point that an unknown cannot affect.
  std::function<bool(std::size_t residual, std::size_t unknown)> depends = [](auto, auto) {
    return true;
  };
  int most_steps = 10;
  // Real time, after which no further step is begun.
  Duration deadline = never;
};

struct Solution {
  LeastSquares::Values unknowns;
  // Of each unknown, if each residual has a standard deviation of 1.
  LeastSquares::Values deviations;
  double sum_of_squares = 0;
};

// By Levenberg and Marquardt's method.
Solution solve(const LeastSquares& problem, LeastSquares::Values start);

// Squared, it grows only in proportion beyond `usual`, so that a few points that no model fits do
// not pull at all the others.
inline double softened(double error, double usual) {
  const double relative = error / usual;
  return std::copysign(std::sqrt(2 * (std::hypot(1, relative) - 1)), error);
}

}  // namespace gridcube::calibration
