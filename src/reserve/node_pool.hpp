#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "gridcube/reserve/scheduler.hpp"

namespace gridcube::reserve {

// The nodes that are up and unused. The calendar only counts; here they get their names.
class NodePool {
 public:
  explicit NodePool(std::int32_t nodes) : first_by_end_{{nodes, 0}}, count_(nodes) {}

  std::int32_t count() const { return count_; }

  // The lowest numbers. There are enough.
  std::vector<NodeRange> take(std::int32_t nodes) {
    count_ -= nodes;
    std::vector<NodeRange> taken;
    while (nodes > 0) {
      auto& [end, first] = *first_by_end_.begin();
      const std::int32_t share = std::min(nodes, end - first);
      taken.push_back({first, first + share});
      nodes -= share;
      first += share;
      if (first == end) first_by_end_.erase(first_by_end_.begin());
    }
    return taken;
  }

  // The node is free.
  void take_one(std::int32_t node) {
    const auto holder = first_by_end_.extract(first_by_end_.upper_bound(node));
    count_ -= holder.key() - holder.mapped();
    give(std::array{NodeRange{holder.mapped(), node}, NodeRange{node + 1, holder.key()}});
  }

  void give(std::span<const NodeRange> ranges) {
    for (auto [first, end] : ranges) {
      if (first == end) continue;
      count_ += end - first;
      auto next = first_by_end_.lower_bound(first);
      if (next != first_by_end_.end() && next->first == first) {
        first = next->second;
        next = first_by_end_.erase(next);
      }
      if (next != first_by_end_.end() && next->second == end) {
        next->second = first;
      } else {
        first_by_end_.emplace_hint(next, end, first);
      }
    }
  }

 private:
  std::map<std::int32_t, std::int32_t> first_by_end_;
  std::int32_t count_;
};

}  // namespace gridcube::reserve
