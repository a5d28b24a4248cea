#pragma once

#include <algorithm>
#include <span>

#include "gridcube/balance/task.hpp"

namespace gridcube::balance {

// Tasks yet to be submitted, in the order of their submit times.
class Timetable {
 public:
  explicit Timetable(std::span<Task> tasks) : tasks_(tasks) {}

  Time next() const { return tasks_.empty() ? never : tasks_.front().submit; }

  std::span<Task> take_due(Time now, std::size_t most = SIZE_MAX) {
    const std::span<Task> first = tasks_.first(std::min(most, tasks_.size()));
    const auto later =
        std::ranges::find_if(first, [now](const Task& task) { return task.submit > now; });
    const auto count = static_cast<std::size_t>(later - first.begin());
    return std::exchange(tasks_, tasks_.subspan(count)).first(count);
  }

 private:
  std::span<Task> tasks_;
};

}  // namespace gridcube::balance
