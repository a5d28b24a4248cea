#include "gridcube/reserve/manager.hpp"

#include <algorithm>

#include "reserve/rearrange.hpp"

namespace gridcube::reserve {
namespace {

// One search moves no more bookings than this, and looks at no more than the second.
constexpr std::size_t most_moved = 64;
constexpr int most_looked_at = 1024;

Window from(Time now, Window window) { return {std::max(window.earliest, now), window.latest}; }

// True if it can neither slide toward `wanted` nor jump there. Most cannot, and this finds that out
// without changing the calendar.
bool is_hemmed_in(const Calendar& calendar, const Booking& booking, Time wanted) {
  const auto [begin, end] = booking.interval();
  const bool later = begin < wanted;
  return calendar.free_at(later ? end : begin - Duration{1}) < booking.nodes &&
         !calendar.earliest_fit(
             later ? Window{end, wanted} : Window{wanted, begin - booking.duration},
             booking.duration, booking.nodes);
}

// Moves a booking that is in the calendar to the start in its window that is nearest to `wanted`.
void settle_near(Calendar& calendar, Booking& booking, Time wanted) {
  if (booking.start == wanted || is_hemmed_in(calendar, booking, wanted)) return;
  calendar.remove(booking.interval(), booking.nodes);
  const bool later = booking.start < wanted;
  const Window between{std::min(booking.start, wanted), std::max(booking.start, wanted)};
  booking.start =
      *find_fit(calendar, between, booking, later ? Placement::latest : Placement::earliest);
  calendar.add(booking.interval(), booking.nodes);
}

}  // namespace

Time Manager::preferred_start(const Booking& booking) const {
  return rules_.placement == Placement::earliest ? booking.window.earliest : booking.window.latest;
}

void Manager::index(BookingId id) {
  const Booking& booking = bookings_[id];
  held_.insert(booking.interval(), id);
  if (!booking.started && booking.start != preferred_start(booking))
    displaced_.insert(booking.reach(), id);
}

void Manager::unindex(BookingId id) {
  held_.erase(bookings_[id].interval(), id);
  displaced_.erase(bookings_[id].reach(), id);
}

void Manager::move(BookingId id, Time start) {
  unindex(id);
  bookings_[id].start = start;
  index(id);
}

bool Manager::can_move(BookingId id, Time now) const {
  const Booking& booking = bookings_[id];
  return !booking.started && booking.start >= now &&
         std::max(booking.window.earliest, now) < booking.window.latest;
}

BookingId Manager::restore(const Booking& booking) {
  calendar_.add(booking.interval(), booking.nodes);
  bookings_.push_back(booking);
  const auto id = static_cast<BookingId>(bookings_.size() - 1);
  index(id);
  return id;
}

void Manager::mark_started(BookingId id) {
  bookings_[id].started = true;
  displaced_.erase(bookings_[id].reach(), id);
}

Answer Manager::book(Request request, Time now) {
  request.window = from(now, request.window);
  if (request.nodes > calendar_.capacity() || request.window.latest < request.window.earliest)
    return {};
  std::vector<Booking> jobs(request.jobs, {request.window, request.duration, request.nodes});
  std::size_t placed = 0;
  for (Window rest = request.window; placed < jobs.size(); ++placed) {
    // The finder must not learn from this request's own jobs, which may yet be refused.
    const auto search =
        rules_.placement == Placement::earliest ? &FitFinder::earliest_fit : &FitFinder::latest_fit;
    const auto start = placed == 0
                           ? (finder_.*search)(calendar_, rest, request.duration, request.nodes)
                           : find_fit(calendar_, rest, jobs[placed], rules_.placement);
    if (!start) break;
    // The next job cannot fit where this one did not.
    (rules_.placement == Placement::earliest ? rest.earliest : rest.latest) = jobs[placed].start =
        *start;
    calendar_.add(jobs[placed].interval(), request.nodes);
  }
  for (const Booking& job : std::span(jobs).first(placed))
    calendar_.remove(job.interval(), job.nodes);

  Answer answer;
  if (placed < jobs.size() && !(rules_.shifts && make_room(jobs, now, answer.shifted))) return {};
  for (const Booking& job : jobs) answer.granted.push_back(restore(job));
  return answer;
}

// The first ring stands in `reach`, and each further one within the reach of the last.
std::vector<BookingId> Manager::neighbours(Interval reach, Time now, int rings) const {
  std::vector<BookingId> found;
  int looked_at = 0;
  for (Interval searched{};
       rings-- > 0 && (searched.begin != reach.begin || searched.end != reach.end);) {
    searched = reach;
    held_.overlapping(searched, [&](BookingId id) {
      if (can_move(id, now) && std::ranges::find(found, id) == found.end()) {
        found.push_back(id);
        reach = {std::min(reach.begin, std::max(bookings_[id].reach().begin, now)),
                 std::max(reach.end, bookings_[id].reach().end)};
      }
      return found.size() < most_moved && ++looked_at < most_looked_at;
    });
    if (found.size() == most_moved) break;
  }
  return found;
}

// Leaves the shifted bookings in their new places, and `jobs` with their starts but not yet added.
bool Manager::make_room(std::vector<Booking>& jobs, Time now, std::vector<BookingId>& shifted) {
  std::size_t tried = 0;
  std::int64_t steps = rules_.steps / 4;
  // Those in the way first, so that no more is disturbed than need be; then those in their way.
  for (const int rings : {1, most_looked_at}) {
    const std::vector<BookingId> ids = neighbours(jobs.front().reach(), now, rings);
    if (rings > 1) steps = std::max<std::int64_t>(steps, 0) + rules_.steps - rules_.steps / 4;
    if (ids.empty() ||
        (std::exchange(tried, ids.size()) == ids.size() && steps > rules_.steps - rules_.steps / 4))
      break;
    std::vector<Booking> all;
    for (const BookingId id : ids) {
      calendar_.remove(bookings_[id].interval(), bookings_[id].nodes);
      all.emplace_back(bookings_[id]).window = from(now, bookings_[id].window);
    }
    all.insert(all.end(), jobs.begin(), jobs.end());
    if (!rearrange(calendar_, all, steps)) {
      for (const BookingId id : ids) calendar_.add(bookings_[id].interval(), bookings_[id].nodes);
      continue;
    }

    finder_.forget();
    // The search packs everything early. Twice, since one that returns may free another's place.
    for (std::size_t i = 0; i < 2 * ids.size(); ++i)
      settle_near(calendar_, all[i % ids.size()], bookings_[ids[i % ids.size()]].start);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (all[i].start == bookings_[ids[i]].start) continue;
      move(shifted.emplace_back(ids[i]), all[i].start);
    }
    jobs.assign(all.begin() + std::ssize(ids), all.end());
    for (Booking& job : jobs) settle_near(calendar_, job, preferred_start(job));
    for (const Booking& job : jobs) calendar_.remove(job.interval(), job.nodes);
    return true;
  }
  return false;
}

std::vector<BookingId> Manager::release(BookingId id, Time now) {
  const Booking& booking = bookings_[id];
  unindex(id);
  calendar_.remove(booking.interval(), booking.nodes);
  return shift_back(booking.interval(), now);
}

std::vector<BookingId> Manager::shift_back(Interval freed, Time now) {
  if (freed.end > now) finder_.forget();
  std::vector<BookingId> shifted;
  // Each booking that moves frees its old place for another.
  std::vector<Interval> gaps{freed};
  for (std::size_t gap = 0; rules_.shifts && gap < std::min(gaps.size(), most_moved); ++gap) {
    if (gaps[gap].end <= now) continue;
    std::vector<BookingId> ids;
    displaced_.overlapping({std::max(gaps[gap].begin, now), gaps[gap].end}, [&](BookingId id) {
      if (can_move(id, now)) ids.push_back(id);
      return ids.size() < most_moved;
    });
    // Those nearest to the preferred end go first, and so make way for the rest.
    const int direction = rules_.placement == Placement::earliest ? 1 : -1;
    std::ranges::sort(ids, {}, [&](BookingId id) {
      return std::pair{direction * bookings_[id].start, id};
    });
    for (const BookingId id : ids) {
      Booking booking = bookings_[id];
      settle_near(calendar_, booking, std::max(preferred_start(booking), now));
      if (booking.start == bookings_[id].start) continue;
      gaps.push_back(bookings_[id].interval());
      move(id, booking.start);
      if (std::ranges::count(shifted, id) == 0) shifted.push_back(id);
    }
  }
  return shifted;
}

Refusal Manager::explain(const Request& request, Time now) const {
  Refusal refusal;
  const Window window = from(now, request.window);
  held_.overlapping({window.earliest, window.latest + request.duration}, [&](BookingId id) {
    refusal.in_the_way.push_back(id);
    return refusal.in_the_way.size() < most_moved;
  });
  std::ranges::sort(refusal.in_the_way);

  const std::int64_t nodes = std::int64_t{request.nodes} * request.jobs;
  if (nodes > calendar_.capacity()) return refusal;
  const auto before = calendar_.latest_fit({now, window.earliest}, request.duration,
                                           static_cast<std::int32_t>(nodes));
  const auto after = calendar_.earliest_fit({std::max(window.latest, now)}, request.duration,
                                            static_cast<std::int32_t>(nodes));
  refusal.nearest_start =
      before && (!after || window.earliest - *before < *after - window.latest) ? before : after;
  return refusal;
}

std::vector<Window> Manager::options(const Request& request, Time now, std::size_t most) const {
  std::vector<Window> found;
  const auto nodes = static_cast<std::int32_t>(
      std::min<std::int64_t>(std::int64_t{request.nodes} * request.jobs, INT32_MAX));
  for (Window rest = from(now, request.window); found.size() < most;) {
    const auto start = calendar_.earliest_fit(rest, request.duration, nodes);
    if (!start) break;
    rest.earliest = calendar_.free_until(*start, nodes);
    found.push_back({*start, std::min(rest.latest, rest.earliest - request.duration)});
  }
  return found;
}

}  // namespace gridcube::reserve
