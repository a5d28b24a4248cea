#include "gridcube/reserve/calendar.hpp"

#include <algorithm>

#include "gridcube/core/random.hpp"
#include "gridcube/reserve/fit_finder.hpp"
#include "support/support.hpp"

namespace gridcube::test {

using namespace reserve;

// One counter for each nanosecond.
struct CountedCalendar {
  std::vector<int> free;

  void add(Interval interval, int nodes) {
    for (auto time = interval.begin.count(); time < interval.end.count(); ++time)
      free[time] -= nodes;
  }
  std::optional<Time> fit(Window window, Duration duration, int nodes, bool latest) const {
    for (Duration step{}; step <= window.latest - window.earliest; ++step) {
      const auto first =
          free.begin() + (latest ? window.latest - step : window.earliest + step).count();
      if (std::all_of(first, first + duration.count(), [&](int count) { return count >= nodes; }))
        return Time{first - free.begin()};
    }
    return std::nullopt;
  }
};

TEST(Calendar, AgreesWithCountingEveryInstant) {
  for (const int span : {30, 400, 20'000}) {
    Random random(span, Stream::test);
    Calendar calendar(8);
    CountedCalendar counted{std::vector(span + 300, 8)};
    std::vector<std::pair<Interval, int>> held;
    for (int step = 0; step < 30'000; ++step) {
      const Time earliest{random.below(span)};
      const Window window{earliest, earliest + Duration{random.below(2) * random.below(200)}};
      const Duration duration{1 + random.below(20)};
      const int nodes = 1 + random.below(9);
      const bool latest = random.below(2) == 0;
      const auto start = latest ? calendar.latest_fit(window, duration, nodes)
                                : calendar.earliest_fit(window, duration, nodes);
      ASSERT_EQ(start, counted.fit(window, duration, nodes, latest))
          << "span " << span << ", step " << step;
      ASSERT_EQ(calendar.free_at(earliest), counted.free[earliest.count()]);
      // The calendar fills, and then empties.
      if (!held.empty() && random.below(10) < (step < 20'000 ? 2 : 9)) {
        std::swap(held[random.below(held.size())], held.back());
        calendar.remove(held.back().first, held.back().second);
        counted.add(held.back().first, -held.back().second);
        held.pop_back();
      } else if (start) {
        calendar.add(held.emplace_back(Interval{*start, *start + duration}, nodes).first, nodes);
        counted.add(held.back().first, nodes);
      }
    }
  }
}

TEST(FitFinder, AgreesWithAFreshSearchAsTheCalendarFills) {
  Random random(1, Stream::test);
  Calendar calendar(4);
  FitFinder finder;
  for (int step = 0; step < 20'000; ++step) {
    const Window window{Time{random.below(3) * random.below(5000)},
                        Time{40'000 - random.below(3) * random.below(5000)}};
    const Duration duration{1 + random.below(12)};
    const int nodes = 1 + random.below(4);
    const bool late = random.below(2) == 0;
    const auto start = late ? finder.latest_fit(calendar, window, duration, nodes)
                            : finder.earliest_fit(calendar, window, duration, nodes);
    ASSERT_EQ(start, late ? calendar.latest_fit(window, duration, nodes)
                          : calendar.earliest_fit(window, duration, nodes))
        << step;
    if (start) calendar.add({*start, *start + duration}, nodes);
  }
}

}  // namespace gridcube::test
