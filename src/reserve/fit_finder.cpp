#include "gridcube/reserve/fit_finder.hpp"

namespace gridcube::reserve {
namespace {

constexpr Duration tick{1};

bool holds(Window window, Time time) { return window.earliest <= time && time <= window.latest; }

}  // namespace

std::optional<Window> FitFinder::known(Shape shape) const {
  auto shorter = crowded_.upper_bound(shape);
  if (shorter == crowded_.begin() || (--shorter)->first.first != shape.first) return std::nullopt;
  return shorter->second;
}

void FitFinder::learn(Shape shape, Window starts) {
  // A short search is quicker than its record.
  constexpr int least_lengths = 32;
  if ((starts.latest - starts.earliest) / least_lengths < shape.second) return;
  auto longer = std::next(crowded_.insert_or_assign(shape, starts).first);
  while (longer != crowded_.end() && longer->first.first == shape.first &&
         holds(starts, longer->second.earliest) && holds(starts, longer->second.latest))
    longer = crowded_.erase(longer);
}

std::optional<Time> FitFinder::earliest_fit(const Calendar& calendar, Window window,
                                            Duration duration, std::int32_t nodes) {
  Window rest = window;
  if (const auto crowded = known({nodes, duration}); crowded && holds(*crowded, window.earliest)) {
    window.earliest = crowded->earliest;
    rest.earliest = crowded->latest + tick;
  }
  const auto start = calendar.earliest_fit(rest, duration, nodes);
  if (start)
    learn({nodes, duration}, {window.earliest, *start - tick});
  else if (rest.earliest <= rest.latest)
    learn({nodes, duration}, window);
  return start;
}

std::optional<Time> FitFinder::latest_fit(const Calendar& calendar, Window window,
                                          Duration duration, std::int32_t nodes) {
  Window rest = window;
  if (const auto crowded = known({nodes, duration}); crowded && holds(*crowded, window.latest)) {
    window.latest = crowded->latest;
    rest.latest = crowded->earliest - tick;
  }
  const auto start = calendar.latest_fit(rest, duration, nodes);
  if (start)
    learn({nodes, duration}, {*start + tick, window.latest});
  else if (rest.earliest <= rest.latest)
    learn({nodes, duration}, window);
  return start;
}

}  // namespace gridcube::reserve
