#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "gridcube/reserve/calendar.hpp"
#include "gridcube/reserve/fit_finder.hpp"
#include "gridcube/reserve/interval_index.hpp"

namespace gridcube::reserve {

enum class Placement { earliest, latest };
inline constexpr auto placement_names = std::to_array<std::string_view>({"earliest", "latest"});

struct Rules {
  // Where in its window a booking would rather be.
  Placement placement = Placement::earliest;
  bool shifts = true;
  // The search for room gives up after this many trial placements.
  std::int64_t steps = 4000;
};

// `jobs` jobs of `nodes` nodes each. Each gets its own start in the window, and all or none are
// granted.
struct Request {
  Window window;
  Duration duration{};
  std::int32_t nodes = 1;
  std::int32_t jobs = 1;
};

// One job's promise.
struct Booking {
  Window window;
  Duration duration{};
  std::int32_t nodes = 1;
  Time start{};
  bool started = false;

  Interval interval() const { return {start, start + duration}; }
  // All that it could cover.
  Interval reach() const { return {window.earliest, window.latest + duration}; }
};

using BookingId = IntervalIndex::Id;

struct Answer {
  // One for each job, or none if the request is refused.
  std::vector<BookingId> granted;
  std::vector<BookingId> shifted;
};

struct Refusal {
  std::vector<BookingId> in_the_way;
  // Of the starts that need no shifting, the one nearest to the window.
  std::optional<Time> nearest_start;
};

// Admits requests to a calendar, shifting bookings within their windows to make room. Ids count
// from 0 in the order of granting.
class Manager {
 public:
  Manager(std::int32_t nodes, Rules rules) : calendar_(nodes), rules_(rules) {}

  // A refusal changes nothing.
  Answer book(Request request, Time now);
  // A booking that was granted earlier, where it was.
  BookingId restore(const Booking& booking);
  // From now on it does not move.
  void mark_started(BookingId id);
  // Cancels or ends it. Gives the bookings that shifted back toward their preferred start.
  std::vector<BookingId> release(BookingId id, Time now);
  // The same for room that other work has left.
  std::vector<BookingId> shift_back(Interval freed, Time now);

  Refusal explain(const Request& request, Time now) const;
  // Up to `most` stretches of the window in which all the jobs could start together, as things are.
  std::vector<Window> options(const Request& request, Time now, std::size_t most) const;

  const Booking& booking(BookingId id) const { return bookings_[id]; }
  // Work outside the manager may add itself here, and is then never moved. If it leaves room that a
  // request has seen taken, `shift_back` must hear of that.
  Calendar& calendar() { return calendar_; }
  const Calendar& calendar() const { return calendar_; }

 private:
  bool can_move(BookingId id, Time now) const;
  std::vector<BookingId> neighbours(Interval reach, Time now, int rings) const;
  bool make_room(std::vector<Booking>& jobs, Time now, std::vector<BookingId>& shifted);
  Time preferred_start(const Booking& booking) const;
  void index(BookingId id);
  void unindex(BookingId id);
  // The calendar already has it there.
  void move(BookingId id, Time start);

  Calendar calendar_;
  Rules rules_;
  FitFinder finder_;
  std::vector<Booking> bookings_;
  // All that are held, by where they are; and those away from their preferred start, by their
  // reach.
  IntervalIndex held_;
  IntervalIndex displaced_;
};

}  // namespace gridcube::reserve
