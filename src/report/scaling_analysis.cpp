#include "gridcube/report/scaling_analysis.hpp"

#include <algorithm>
#include <cmath>

namespace gridcube::report {
namespace {

// Both laws make the relative error linear in the serial share: error = y - serial * x.
std::optional<ScalingFit> fit_law(const ScalingAnalysis& analysis, bool weak) {
  std::vector<std::pair<double, double>> terms;
  for (const ScalingPoint& point : analysis.points) {
    if (!point.scaling || point.nodes == analysis.baseline) continue;
    const double p = point.nodes / analysis.baseline;
    const double speedup = point.scaling->speedup;
    terms.push_back(weak ? std::pair{(p - 1) / speedup, p / speedup - 1}
                         : std::pair{speedup * (1 - 1 / p), 1 - speedup / p});
  }
  if (terms.size() < 2) return std::nullopt;
  double xx = 0;
  double xy = 0;
  for (const auto& [x, y] : terms) std::tie(xx, xy) = std::pair{xx + x * x, xy + x * y};
  ScalingFit fit{weak, std::max(xy / xx, 0.0)};
  if (fit.serial > 1) return std::nullopt;
  double squares = 0;
  for (const auto& [x, y] : terms) squares += std::pow(y - fit.serial * x, 2);
  const auto count = static_cast<double>(terms.size());
  fit.serial_error = std::sqrt(squares / (count - 1) / xx);
  fit.misfit = std::sqrt(squares / count);
  return fit;
}

std::optional<double> where_fit_falls(const ScalingFit& fit, double level) {
  if (fit.serial <= 0 || level <= 0 || (fit.weak && 1 - fit.serial >= level)) return std::nullopt;
  return fit.weak ? fit.serial / (level - 1 + fit.serial) : 1 + (1 / level - 1) / fit.serial;
}

}  // namespace

ScalingAnalysis analyse_scaling(std::vector<ScalingPoint> points, bool weak,
                                double least_efficiency) {
  std::ranges::stable_sort(points, {}, &ScalingPoint::nodes);
  ScalingAnalysis analysis{std::move(points)};
  double last_count = 0;
  for (ScalingPoint& point : analysis.points) {
    point.time_s = estimate_median(point.samples_s);
    if (!point.scaling) continue;
    analysis.baseline = point.scaling->baseline_processes;
    last_count = std::max(last_count, analysis.baseline);
    if (point.scaling->efficiency < least_efficiency && !analysis.efficient_up_to)
      analysis.efficient_up_to = last_count;
    last_count = point.nodes;
  }
  analysis.fit = fit_law(analysis, weak);
  if (analysis.fit && !analysis.efficient_up_to) {
    const auto p = where_fit_falls(*analysis.fit, least_efficiency);
    if (p && *p * analysis.baseline > last_count)
      analysis.extrapolated_limit = *p * analysis.baseline;
  }
  return analysis;
}

}  // namespace gridcube::report
