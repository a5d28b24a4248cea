#pragma once

#include <vector>

#include "gridcube/platform/grid.hpp"

namespace gridcube::balance {

// Under `none`, the unfinished tasks that have reached a PE, and so stay with it while it is away.
class Placements {
 public:
  Placements(std::size_t tasks, PeId pes) : is_placed_(tasks), by_pe_(pes) {}

  bool empty() const { return count_ == 0; }
  bool contains(std::int32_t task) const { return is_placed_[task]; }

  void add(std::int32_t task, PeId pe) {
    if (!contains(task)) ++count_;
    is_placed_[task] = true;
    by_pe_[pe].push_back(task);
  }
  void remove(std::int32_t task) {
    if (contains(task)) --count_;
    is_placed_[task] = false;
  }
  // With some that have finished or left since.
  std::vector<std::int32_t>& added_to(PeId pe) { return by_pe_[pe]; }

 private:
  std::vector<bool> is_placed_;
  std::vector<std::vector<std::int32_t>> by_pe_;
  std::size_t count_ = 0;
};

}  // namespace gridcube::balance
