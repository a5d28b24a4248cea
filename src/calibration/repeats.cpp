#include "calibration/repeats.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/statistics.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::calibration {
namespace {

struct RepeatSpread {
  Point point;
  RepeatedTime quickest;
  RepeatedTime slowest;

  double factor() const { return slowest.seconds / quickest.seconds; }
};

std::string describe_spread(const RepeatSpread& spread) {
  const Point& point = spread.point;
  return fmt::format(
      "Repeats of {} on {} ranks differ by a factor of {:.1f} at {} bytes, from {} in {} to {} in "
      "{}. Their median is used; check that they ran {}.",
      name_of(point.call, call_names), point.ranks, spread.factor(), point.bytes,
      format_seconds(spread.quickest.seconds), spread.quickest.file,
      format_seconds(spread.slowest.seconds), spread.slowest.file,
      point.ranks == 2 ? "alike, and see --between-nodes and --within-node"
                       : "on as many nodes of one machine");
}

}  // namespace

std::vector<Measurement> medians_of(const RepeatedTimes& times) {
  std::vector<Measurement> medians;
  for (const auto& [point, repeats] : times) {
    std::vector<double> seconds;
    for (const RepeatedTime& repeat : repeats) seconds.push_back(repeat.seconds);
    medians.push_back({point, quantile(std::move(seconds), 0.5)});
  }
  return medians;
}

std::vector<std::string> notes_on_repeats(const RepeatedTimes& times) {
  std::map<Point, std::vector<RepeatSpread>> curves;
  for (const auto& [point, repeats] : times) {
    if (repeats.size() < 2) continue;
    const auto [quickest, slowest] = std::ranges::minmax(repeats, {}, &RepeatedTime::seconds);
    curves[{point.call, point.ranks, point.ranks_per_node}].push_back({point, quickest, slowest});
  }
  std::map<Call, RepeatSpread> widest;
  for (const auto& [curve, sizes] : curves) {
    const RepeatSpread& middle = sizes[sizes.size() / 2];
    RepeatSpread& kept = widest.try_emplace(curve.call, middle).first->second;
    if (middle.factor() > kept.factor()) kept = middle;
  }
  std::vector<std::string> notes;
  for (const auto& [call, spread] : widest)
    if (spread.factor() > 2) notes.push_back(describe_spread(spread));
  return notes;
}

}  // namespace gridcube::calibration
