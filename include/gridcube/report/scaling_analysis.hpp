#pragma once

#include <optional>
#include <vector>

#include "gridcube/core/scaling.hpp"
#include "gridcube/core/statistics.hpp"

namespace gridcube::report {

struct ScalingPoint {
  double nodes = 1;
  std::vector<double> samples_s;
  bool oversubscribed = false;
  // Against the curve's one baseline. An oversubscribed point has none.
  std::optional<Scaling> scaling;

  // Filled in by the analysis.
  Median time_s;
};

// Amdahl's law for strong scaling and Gustafson's for weak, with p counted in baselines.
struct ScalingFit {
  bool weak = false;
  double serial = 0;
  // The serial share's standard error, and the root mean square of the relative errors in speedup.
  double serial_error = 0;
  double misfit = 0;

  double speedup(double p) const {
    return weak ? p - serial * (p - 1) : p / (1 + serial * (p - 1));
  }
};

struct ScalingAnalysis {
  // By rising node count.
  std::vector<ScalingPoint> points;
  // The count that the speedups are against, or 0 if there are none.
  double baseline = 0;
  // Needs two counts beyond the baseline, and a curve that a serial share of at most 1 explains.
  std::optional<ScalingFit> fit;
  // The last count that was run before efficiency first falls below the level.
  std::optional<double> efficient_up_to;
  // If it never does, where the fit says that it would.
  std::optional<double> extrapolated_limit;
};

// The points have different node counts, and one clock.
ScalingAnalysis analyse_scaling(std::vector<ScalingPoint> points, bool weak,
                                double least_efficiency);

}  // namespace gridcube::report
