// The anchor that the replays of one part share.
#include <fmt/ranges.h>

#include <algorithm>

#include "gridcube/replay/replay.hpp"
#include "replay/anchor.hpp"
#include "study/part.hpp"

namespace gridcube::study {

void share_anchor_settings(std::span<Point> points) {
  if (points.empty() || points.front().subject != &replay::subject()) return;
  std::vector<Settings*> all;
  for (Point& point : points) all.push_back(&point.settings);
  replay::share_anchor(all);
}

void link_to_anchor(std::span<Point> points) {
  if (points.empty() || !points.front().own) return;
  const std::optional<replay::Anchor> anchor = replay::read_anchor(points.front().settings);
  if (!anchor || anchor->point.has(replay::parameter::recording)) return;
  const auto found = std::ranges::find(points, anchor->ranks, &Point::ranks);
  if (found == points.end()) {
    std::set<int> counts;
    for (const Point& point : points) counts.insert(point.ranks);
    throw replay::no_recording_for_anchor(anchor->ranks, fmt::to_string(fmt::join(counts, ", ")));
  }
  const auto shared = std::make_shared<const Point>(*found);
  for (Point& point : points) point.anchor = shared;
}

}  // namespace gridcube::study
