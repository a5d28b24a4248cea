#include "gridcube/report/extrapolation.hpp"

#include <algorithm>
#include <cmath>

namespace gridcube::report {
namespace {

// Work that is divided, its surfaces in three and two dimensions, the edges of those, work that
// every rank repeats, trees, what grows with the side of a grid or with the ranks, and waiting for
// one rank's serial work.
constexpr std::array powers{-1.0, -2.0 / 3, -0.5, -1.0 / 3, 0.0, 0.0, 0.5, 1.0, 0.0};
constexpr std::size_t divided = 0;
constexpr std::size_t constant = 4;
constexpr std::size_t logarithmic = 5;
constexpr std::size_t serial = 8;

double shape_at(std::size_t shape, double ranks) {
  if (shape == serial) return 1 - 1 / ranks;
  return shape == logarithmic ? std::log2(ranks) : std::pow(ranks, powers.at(shape));
}

// Two shapes and a part of the time, all divided by the whole time.
struct Sample {
  std::array<double, 2> shapes;
  double part;
};

// Least squares, with no factor below 0.
std::array<double, 2> best_factors(std::span<const Sample> samples) {
  double aa = 0;
  double ab = 0;
  double bb = 0;
  double ay = 0;
  double by = 0;
  for (const auto& [shapes, y] : samples) {
    const auto [a, b] = shapes;
    std::tie(aa, ab, bb, ay, by) =
        std::tuple{aa + a * a, ab + a * b, bb + b * b, ay + a * y, by + b * y};
  }
  const double determinant = aa * bb - ab * ab;
  const std::array both{(ay * bb - by * ab) / determinant, (by * aa - ay * ab) / determinant};
  if (determinant > 1e-12 * aa * bb && both[0] >= 0 && both[1] >= 0) return both;
  return ay * ay / aa >= by * by / bb ? std::array{ay / aa, 0.0} : std::array{0.0, by / bb};
}

}  // namespace

double Extrapolation::Law::at(double ranks) const {
  return factors[0] * shape_at(shapes[0], ranks) + factors[1] * shape_at(shapes[1], ranks);
}

Extrapolation::Extrapolation(std::vector<TimeAtCount> known, bool weak)
    : known_(std::move(known)), weak_(weak) {
  std::ranges::sort(known_, {}, &TimeAtCount::ranks);
  // One rank has no partners, and small counts say little of large ones.
  const std::size_t usable = known_.size() - (known_.front().ranks == 1 ? 1 : 0);
  const std::span last = std::span(known_).last(std::min<std::size_t>(usable, 5));
  const std::span on_network =
      last.last(std::ranges::count(last, true, &TimeAtCount::uses_network));
  laws_ = {fit(last, &TimeAtCount::compute_s, weak ? constant : divided),
           fit(last, &TimeAtCount::imbalance_s, {}),
           fit(on_network, &TimeAtCount::communication_s, {})};
}

// A law counts by how much worse than the best it fits.
Extrapolation::Laws Extrapolation::fit(std::span<const TimeAtCount> points,
                                       double TimeAtCount::*part,
                                       std::optional<std::size_t> first_shape) {
  const std::size_t terms = points.size() < 3 ? 1 : 2;
  Laws laws;
  for (std::size_t pair = 0; pair < powers.size() * powers.size(); ++pair) {
    Law law{{pair / powers.size(), pair % powers.size()}};
    if (law.shapes[0] > law.shapes[1] || law.shapes[0] != first_shape.value_or(law.shapes[0]))
      continue;
    if (terms == 1 && law.shapes[0] != law.shapes[1]) continue;
    // One point fits any law. What is then assumed is that it changes little, either way.
    if (points.size() == 1 && std::abs(powers.at(law.shapes[0])) > 0.5) continue;
    std::vector<Sample> samples;
    for (const TimeAtCount& point : points) {
      const double whole_s = point.time_s();
      samples.push_back({{shape_at(law.shapes[0], point.ranks) / whole_s,
                          shape_at(law.shapes[1], point.ranks) / whole_s},
                         point.*part / whole_s});
    }
    law.factors = best_factors(samples);
    for (const TimeAtCount& point : points)
      law.squared_misfit += std::pow((law.at(point.ranks) - point.*part) / point.time_s(), 2);
    laws.all.push_back(law);
  }
  const double least = std::ranges::min(laws.all, {}, &Law::squared_misfit).squared_misfit;
  laws.misfit = std::sqrt(least / std::max(static_cast<double>(points.size() - terms), 1.0));
  const double variance = std::pow(std::max(laws.misfit, 0.002), 2);
  for (Law& law : laws.all) law.weight = std::exp((least - law.squared_misfit) / (2 * variance));
  return laws;
}

Extrapolation::Prediction Extrapolation::at(double ranks) const {
  const auto quantile_of = [&](const Laws& laws, double share) {
    std::vector<Law> rising = laws.all;
    std::ranges::sort(rising, {}, [&](const Law& law) { return law.at(ranks); });
    double left = 0;
    for (const Law& law : rising) left += share * law.weight;
    const auto found =
        std::ranges::find_if(rising, [&](const Law& law) { return (left -= law.weight) <= 0; });
    return (found != rising.end() ? *found : rising.back()).at(ranks);
  };
  Prediction prediction{
      {ranks, quantile_of(laws_[0], 0.5), quantile_of(laws_[1], 0.5), quantile_of(laws_[2], 0.5)}};
  const double time_s = prediction.parts.time_s();
  // The parts' errors are taken to be independent. What no law has, such as a new level of
  // switches, is allowed 5% for each doubling.
  const double doublings = std::max(std::log2(ranks / known_.back().ranks), 0.0);
  double below = std::pow(0.05 * doublings * time_s, 2);
  double above = below;
  for (const Laws& laws : laws_) {
    const double middle_s = quantile_of(laws, 0.5);
    const double scatter = std::pow(2 * laws.misfit * time_s, 2);
    below += std::pow(middle_s - quantile_of(laws, 0.05), 2) + scatter;
    above += std::pow(quantile_of(laws, 0.95) - middle_s, 2) + scatter;
  }
  prediction.low_s = std::max(time_s - std::sqrt(below), time_s / 10);
  prediction.high_s = time_s + std::sqrt(above);
  return prediction;
}

double Extrapolation::efficiency(double ranks, double time_s) const {
  return known_.front().time_s() / time_s * (weak_ ? 1 : known_.front().ranks / ranks);
}

Extrapolation::Limit Extrapolation::limit_of(double least_efficiency) const {
  Limit limit;
  double kept = known_.back().ranks;
  constexpr int steps = 64;
  for (int step = 1; step <= steps; ++step) {
    const double ranks =
        std::round(known_.back().ranks * std::pow(furthest, static_cast<double>(step) / steps));
    const Prediction prediction = at(ranks);
    for (const auto& [found, time_s] : {std::pair{&limit.likely, prediction.parts.time_s()},
                                        {&limit.least, prediction.high_s},
                                        {&limit.most, prediction.low_s}}) {
      if (!*found && efficiency(ranks, time_s) < least_efficiency) *found = kept;
    }
    kept = ranks;
  }
  return limit;
}

}  // namespace gridcube::report
