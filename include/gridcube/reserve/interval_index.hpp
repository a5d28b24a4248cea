#pragma once

#include <bit>
#include <map>

#include "gridcube/reserve/calendar.hpp"

namespace gridcube::reserve {

// Finds the intervals that overlap another. They are kept apart by the bit length of their length,
// so that one long interval does not make a search look far back among the short ones.
class IntervalIndex {
 public:
  using Id = std::int32_t;

  void insert(Interval interval, Id id) {
    classes_[class_of(interval)].emplace(std::pair{interval.begin, id}, interval.end);
  }
  void erase(Interval interval, Id id) {
    const auto found = classes_.find(class_of(interval));
    if (found == classes_.end()) return;
    found->second.erase({interval.begin, id});
    if (found->second.empty()) classes_.erase(found);
  }

  // Longest class first, until `visit(id)` returns false.
  template <class Visit>
  void overlapping(Interval interval, Visit visit) const {
    for (const auto& [bits, members] : classes_) {
      const Time from = interval.begin - Duration{(std::int64_t{1} << std::min(bits, 62)) - 1};
      for (auto at = members.lower_bound({from, 0});
           at != members.end() && at->first.first < interval.end; ++at) {
        if (at->second > interval.begin && !visit(at->first.second)) return;
      }
    }
  }

 private:
  static int class_of(Interval interval) {
    return static_cast<int>(std::bit_width<std::uint64_t>((interval.end - interval.begin).count()));
  }

  std::map<int, std::map<std::pair<Time, Id>, Time>, std::greater<>> classes_;
};

}  // namespace gridcube::reserve
