// Fit-and-add on our calendar beside a scan over a sorted array, on one core and the wall clock.
#include "gridcube/reserve/calendar.hpp"

#include <algorithm>
#include <vector>

#include "gridcube/core/random.hpp"

namespace {

using namespace gridcube;
using namespace gridcube::reserve;

constexpr std::int32_t capacity = 1024;

// Each change of use, in order. A fit adds them up from the start.
class SortedArray {
 public:
  explicit SortedArray(std::vector<std::pair<Time, std::int32_t>> changes)
      : changes_(std::move(changes)) {
    std::sort(changes_.begin(), changes_.end());
  }

  std::optional<Time> earliest_fit(Window window, Duration duration, std::int32_t nodes) const {
    Time start = window.earliest;
    std::int32_t use = 0;
    for (const auto& [time, change] : changes_) {
      if (use + nodes > capacity) start = std::max(start, time);
      if (time >= start + duration) break;
      use += change;
    }
    return start;
  }

  void add(Interval interval, std::int32_t nodes) {
    for (const auto& change : {std::pair{interval.begin, nodes}, {interval.end, -nodes}}) {
      changes_.insert(std::lower_bound(changes_.begin(), changes_.end(), change), change);
    }
  }

 private:
  std::vector<std::pair<Time, std::int32_t>> changes_;
};

// Requests that would fill 70% of a span that grows with their number.
struct Requests {
  std::int64_t bookings;
  std::int32_t widest;
  Random random{1, Stream::test};

  template <class Store>
  std::pair<Interval, std::int32_t> book(Store& store) {
    constexpr std::int64_t longest = 1'000'000;
    const std::int64_t span = bookings * (longest / 2) * (widest + 1) / 2 / capacity * 10 / 7;
    const Duration duration{1 + random.below(longest)};
    const std::int32_t nodes = 1 + random.below(widest);
    const Time start = *store.earliest_fit({Time{random.below(span)}}, duration, nodes);
    store.add({start, start + duration}, nodes);
    return {{start, start + duration}, nodes};
  }
};

}  // namespace

int main() {
  for (const std::int32_t widest : {16, capacity / 2}) {
    double last_ns = 0;
    for (const std::int64_t bookings : {1'000, 10'000, 100'000, 1'000'000}) {
      Requests requests{bookings, widest};
      Calendar calendar(capacity);
      std::vector<std::pair<Time, std::int32_t>> changes;
      const std::int64_t timed = std::min<std::int64_t>(bookings / 10, 5000);
      for (std::int64_t i = timed; i < bookings; ++i) {
        const auto [interval, nodes] = requests.book(calendar);
        changes.insert(changes.end(), {{interval.begin, nodes}, {interval.end, -nodes}});
      }
      // The last requests, which meet the fullest calendar.
      const auto time = [&, requests](auto& store) {
        Requests same = requests;
        const Duration start = real_now();
        Time sum{};
        for (std::int64_t i = 0; i < timed; ++i) sum += same.book(store).first.begin;
        return std::pair{
            static_cast<double>((real_now() - start).count()) / static_cast<double>(timed), sum};
      };
      const auto [ns, starts] = time(calendar);
      fmt::print("{} bookings of 1 to {} nodes: {:.0f} ns a request", bookings, widest, ns);
      if (last_ns > 0) fmt::print(", {:.2f} times the last, target 3 at most", ns / last_ns);
      last_ns = ns;
      if (bookings == 100'000) {
        SortedArray array(changes);
        const auto [array_ns, array_starts] = time(array);
        if (array_starts != starts) return 1;
        fmt::print("; sorted array {:.0f} ns, {:.0f} times as fast, target 100", array_ns,
                   array_ns / ns);
      }
      fmt::print("\n");
    }
  }
}
