#pragma once

#include <map>

#include "gridcube/reserve/calendar.hpp"

namespace gridcube::reserve {

// Searches a calendar that only fills up, and remembers where there was no room. Without that,
// each of many requests with wide windows would try every gap that the others have left.
class FitFinder {
 public:
  std::optional<Time> earliest_fit(const Calendar& calendar, Window window, Duration duration,
                                   std::int32_t nodes);
  std::optional<Time> latest_fit(const Calendar& calendar, Window window, Duration duration,
                                 std::int32_t nodes);
  // The calendar has more room than it had.
  void forget() { crowded_.clear(); }

 private:
  using Shape = std::pair<std::int32_t, Duration>;

  // Starts at which this shape cannot fit, since one as wide and no longer did not.
  std::optional<Window> known(Shape shape) const;
  void learn(Shape shape, Window starts);

  std::map<Shape, Window> crowded_;
};

}  // namespace gridcube::reserve
