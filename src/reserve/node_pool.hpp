#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "gridcube/reserve/scheduler.hpp"

namespace gridcube::reserve {

// The nodes that are up and unused. The calendar only counts; here they get their names.
class NodePool {
 public:
  explicit NodePool(std::int32_t nodes) : free_{{0, nodes}}, count_(nodes) {}

  std::int32_t count() const { return count_; }

  // The lowest numbers. There are enough.
  std::vector<NodeRange> take(std::int32_t nodes) {
    count_ -= nodes;
    auto last = free_.begin();
    for (; last->end - last->first < nodes; ++last) nodes -= last->end - last->first;
    std::vector<NodeRange> taken(free_.begin(), last + 1);
    taken.back().end = last->first += nodes;
    free_.erase(free_.begin(), last->first == last->end ? last + 1 : last);
    return taken;
  }

  // The node is free.
  void take_one(std::int32_t node) {
    const auto holder = std::ranges::upper_bound(free_, node, {}, &NodeRange::end);
    const NodeRange whole = *holder;
    free_.erase(holder);
    count_ -= whole.end - whole.first;
    give(std::array{NodeRange{whole.first, node}, NodeRange{node + 1, whole.end}});
  }

  void give(std::span<const NodeRange> ranges) {
    for (const NodeRange range : ranges) {
      if (range.first == range.end) continue;
      count_ += range.end - range.first;
      auto at =
          free_.insert(std::ranges::upper_bound(free_, range.first, {}, &NodeRange::first), range);
      if (at + 1 != free_.end() && at[1].first == at->end) {
        at->end = at[1].end;
        at = free_.erase(at + 1) - 1;
      }
      if (at != free_.begin() && at[-1].end == at->first) {
        at[-1].end = at->end;
        free_.erase(at);
      }
    }
  }

 private:
  std::vector<NodeRange> free_;
  std::int32_t count_;
};

}  // namespace gridcube::reserve
