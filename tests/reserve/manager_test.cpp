#include "gridcube/reserve/manager.hpp"

#include <algorithm>

#include "gridcube/core/random.hpp"
#include "support/support.hpp"

namespace gridcube::test {

using namespace reserve;
using namespace std::chrono_literals;

// Tries every start of every booking.
bool can_be_arranged(std::span<const Booking> bookings, std::vector<int>& free) {
  if (bookings.empty()) return true;
  const Booking& booking = bookings.front();
  for (auto start = booking.window.earliest.count(); start <= booking.window.latest.count();
       ++start) {
    int* const first = free.data() + start;
    int* const end = first + booking.duration.count();
    bool fits = true;
    for (int* slot = first; slot != end; ++slot) fits = (*slot -= booking.nodes) >= 0 && fits;
    fits = fits && can_be_arranged(bookings.subspan(1), free);
    for (int* slot = first; slot != end; ++slot) *slot += booking.nodes;
    if (fits) return true;
  }
  return false;
}

bool is_feasible(std::vector<Booking> bookings, int nodes) {
  std::ranges::sort(bookings, {}, [](const Booking& booking) { return booking.window.latest; });
  std::vector<int> free(64, nodes);
  return can_be_arranged(bookings, free);
}

struct Tally {
  int requests = 0;
  int possible = 0;
  int accepted = 0;
  int needed_a_shift = 0;
};

std::vector<Booking> first_bookings(const Manager& manager, std::size_t count) {
  std::vector<Booking> bookings;
  for (std::size_t id = 0; id < count; ++id)
    bookings.push_back(manager.booking(static_cast<BookingId>(id)));
  return bookings;
}

void try_small_case(std::uint64_t seed, Tally& tally) {
  Random random(seed, Stream::test);
  const int nodes = 2 + random.below(5);
  Manager manager(nodes, {Placement{random.below(2)}});
  std::vector<Booking> held;
  for (int asked = 0; asked < 11 && held.size() < 10; ++asked) {
    // Later requests have narrower windows, and aim at where an earlier one stands.
    const bool early = asked < 3;
    const Time earliest = early ? Time{random.below(6)}
                                : held[random.below(std::min<std::size_t>(held.size(), 4))].start;
    const Duration slack{early ? 10 + random.below(14) : random.below(3)};
    const Booking wanted{{earliest, earliest + slack},
                         Duration{early ? 2 + random.below(3) : 1 + random.below(3)},
                         nodes - random.below(nodes - 1)};
    ++tally.requests;
    const Answer answer = manager.book({wanted.window, wanted.duration, wanted.nodes}, {});
    const std::vector<Booking> now = first_bookings(manager, held.size() + answer.granted.size());
    if (answer.granted.empty()) {
      ASSERT_TRUE(std::ranges::equal(now, held, {}, &Booking::start, &Booking::start))
          << "a refusal changes nothing";
      held.push_back(wanted);
      tally.possible += is_feasible(held, nodes) ? 1 : 0;
      held.pop_back();
      continue;
    }
    held = now;
    std::vector<Booking> pinned = held;
    for (Booking& booking : pinned) {
      ASSERT_TRUE(booking.window.earliest <= booking.start &&
                  booking.start <= booking.window.latest);
      booking.window = {booking.start, booking.start};
    }
    ASSERT_TRUE(is_feasible(pinned, nodes)) << "capacity is exceeded";
    tally = {tally.requests, tally.possible + 1, tally.accepted + 1,
             tally.needed_a_shift + (answer.shifted.empty() ? 0 : 1)};
  }
}

TEST(Manager, AcceptsWhatExhaustiveSearchAdmitsAndNothingElse) {
  Tally tally;
  for (std::uint64_t seed = 0; seed < 10'000; ++seed)
    ASSERT_NO_FATAL_FAILURE(try_small_case(seed, tally)) << "seed " << seed;
  fmt::print("{} requests, {} possible, {} accepted, {} with a shift\n", tally.requests,
             tally.possible, tally.accepted, tally.needed_a_shift);
  EXPECT_GE(3 * tally.needed_a_shift, tally.requests);
  const int missed = tally.possible - tally.accepted;
  EXPECT_LE(100 * missed, tally.needed_a_shift + missed)
      << "counted among those that need a shift alone";
}

TEST(Manager, ShiftsInAChainAndBack) {
  Manager manager(1, {});
  for (int i = 0; i < 3; ++i) manager.book({{10s * i, 10s * (i + 1)}, 10s}, {});
  const Answer rigid = manager.book({{0s, 0s}, 10s}, {});
  EXPECT_THAT(rigid.shifted, testing::UnorderedElementsAre(0, 1, 2));
  EXPECT_EQ(manager.booking(2).start, 30s);
  EXPECT_THAT(manager.release(rigid.granted.at(0), {}), ElementsAre(0, 1, 2));
  EXPECT_EQ(manager.booking(2).start, 20s);
}

TEST(Manager, GrantsSeveralJobsWholeOrNotAtAll) {
  Manager manager(4, {});
  EXPECT_THAT(manager.book({{0s, 10s}, 10s, 2, 5}, {}).granted, ElementsAre());
  EXPECT_EQ(manager.calendar().free_at(0s), 4);
  EXPECT_EQ(manager.book({{0s, 10s}, 10s, 2, 4}, {}).granted.size(), 4);
}

TEST(Manager, RefusalNamesWhatIsInTheWayAndTheNearestStart) {
  Manager manager(2, {});
  manager.book({{10s, 10s}, 30s, 2}, {});
  manager.book({{60s, 60s}, 10s, 1}, {});
  const Refusal refusal = manager.explain({{12s, 15s}, 5s, 2}, {});
  EXPECT_THAT(refusal.in_the_way, ElementsAre(0));
  EXPECT_EQ(refusal.nearest_start, 5s);
  const auto options = manager.options({{}, 15s, 2}, {}, 5);
  ASSERT_EQ(options.size(), 2);
  EXPECT_EQ(std::tuple(options[0].earliest, options[0].latest, options[1].earliest),
            std::tuple(40s, 45s, 70s));
}

}  // namespace gridcube::test
