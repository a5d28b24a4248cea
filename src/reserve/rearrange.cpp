// Whenever some arrangement exists, placing the bookings in some order, each as early as it fits,
// gives one. So the search is over orders: a booking that finds no room goes further forward in
// the next try ("squeaky wheel" optimisation).
#include "reserve/rearrange.hpp"

#include <algorithm>
#include <numeric>

#include "gridcube/core/random.hpp"

namespace gridcube::reserve {
namespace {

// What a booking covers wherever it starts.
Interval certain_part(const Booking& booking) {
  return {booking.window.latest, booking.window.earliest + booking.duration};
}

// Shrinks each window to the starts that fit around what the others certainly cover. That alone
// proves most hopeless requests so.
bool narrow_windows(Calendar& calendar, std::span<Booking> bookings) {
  for (const Booking& booking : bookings) calendar.add(certain_part(booking), booking.nodes);
  bool possible = true;
  constexpr int most_rounds = 4;
  for (int round = 0, narrowed = 1; possible && narrowed > 0 && round < most_rounds; ++round) {
    narrowed = 0;
    for (Booking& booking : bookings) {
      calendar.remove(certain_part(booking), booking.nodes);
      const auto earliest = find_fit(calendar, booking.window, booking, Placement::earliest);
      possible = earliest.has_value();
      if (possible) {
        const Window old = std::exchange(
            booking.window,
            {*earliest, *find_fit(calendar, booking.window, booking, Placement::latest)});
        narrowed +=
            old.earliest != booking.window.earliest || old.latest != booking.window.latest ? 1 : 0;
      }
      calendar.add(certain_part(booking), booking.nodes);
      if (!possible) break;
    }
  }
  for (const Booking& booking : bookings) calendar.remove(certain_part(booking), booking.nodes);
  return possible;
}

}  // namespace

std::optional<Time> find_fit(const Calendar& calendar, Window window, const Booking& booking,
                             Placement placement) {
  return placement == Placement::earliest
             ? calendar.earliest_fit(window, booking.duration, booking.nodes)
             : calendar.latest_fit(window, booking.duration, booking.nodes);
}

bool rearrange(Calendar& calendar, std::span<Booking> bookings, std::int64_t& steps) {
  std::vector<Booking> trial(bookings.begin(), bookings.end());
  if (!narrow_windows(calendar, trial)) return false;
  std::vector<std::size_t> order(trial.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return trial[i].window.latest; });

  // Few bookings have few orders. The seed is fixed, so that answers repeat.
  std::size_t tries = 3;
  for (std::size_t count = 2; count <= std::min<std::size_t>(trial.size(), 8); ++count)
    tries *= count;
  Random random(0, Stream::actor);
  std::size_t placed = 0;
  const auto unplace_to = [&](std::size_t kept) {
    for (; placed > kept; --placed)
      calendar.remove(trial[order[placed - 1]].interval(), trial[order[placed - 1]].nodes);
  };
  while (placed < order.size() && steps-- > 0 && tries > 0) {
    Booking& booking = trial[order[placed]];
    if (const auto start = find_fit(calendar, booking.window, booking, Placement::earliest)) {
      booking.start = *start;
      calendar.add(booking.interval(), booking.nodes);
      ++placed;
      continue;
    }
    // Ahead of one of those that stand in its reach. What comes before that stays placed.
    std::vector<std::size_t> rivals;
    for (std::size_t position = 0; position < placed; ++position) {
      if (trial[order[position]].interval().overlaps(booking.reach())) rivals.push_back(position);
    }
    const auto stuck = order.begin() + static_cast<std::ptrdiff_t>(placed);
    unplace_to(random.below(8) == 0 ? random.below(placed) : rivals[random.below(rivals.size())]);
    std::rotate(order.begin() + static_cast<std::ptrdiff_t>(placed), stuck, stuck + 1);
    --tries;
  }
  if (placed < order.size()) {
    unplace_to(0);
    return false;
  }
  for (std::size_t i = 0; i < trial.size(); ++i) bookings[i].start = trial[i].start;
  return true;
}

}  // namespace gridcube::reserve
