#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include "gridcube/balance/task.hpp"

namespace gridcube::balance {
namespace {

struct GoesLater {
  GoesFirst goes_first;
  bool operator()(const Task& task, const Task& earlier) const { return goes_first(earlier, task); }
};

}  // namespace

void TaskQueue::push(const Task& task) {
  smallest_ = empty() ? task.instructions : std::min(smallest_, task.instructions);
  instructions_ += task.instructions;
  if (sorted_.size() == head_ || !goes_first_(task, sorted_.back())) return sorted_.push_back(task);
  unsorted_.push_back(task);
  std::ranges::push_heap(unsorted_, GoesLater{goes_first_});
}

bool TaskQueue::front_is_unsorted() {
  if (unsorted_.size() * 4 > sorted_.size() - head_) merge_unsorted();
  return !unsorted_.empty() && goes_first_(unsorted_.front(), sorted_[head_]);
}

const Task& TaskQueue::front() { return front_is_unsorted() ? unsorted_.front() : sorted_[head_]; }

Task TaskQueue::pop_front() {
  const bool unsorted = front_is_unsorted();
  const Task task = unsorted ? unsorted_.front() : sorted_[head_++];
  if (unsorted) {
    std::ranges::pop_heap(unsorted_, GoesLater{goes_first_});
    unsorted_.pop_back();
  }
  forget(task.instructions);
  return task;
}

void TaskQueue::merge_unsorted() {
  if (unsorted_.empty()) return;
  boost::sort::pdqsort(unsorted_.begin(), unsorted_.end(), goes_first_);
  if (head_ == 0 && unsorted_.size() > sorted_.size()) sorted_.swap(unsorted_);
  // From the back and in place, so that tasks ahead of all the new ones are not touched.
  std::size_t old_end = sorted_.size();
  sorted_.resize(old_end + unsorted_.size());
  for (std::size_t to = sorted_.size(); !unsorted_.empty();) {
    if (old_end > head_ && goes_first_(unsorted_.back(), sorted_[old_end - 1])) {
      sorted_[--to] = sorted_[--old_end];
    } else {
      sorted_[--to] = unsorted_.back();
      unsorted_.pop_back();
    }
  }
  unsorted_.shrink_to_fit();
}

std::span<const Task> TaskQueue::in_order() {
  merge_unsorted();
  return std::span(sorted_).subspan(head_);
}

Task TaskQueue::remove(std::size_t position) {
  const Task task = in_order()[position];
  const auto first = sorted_.begin() + static_cast<std::ptrdiff_t>(head_);
  const auto removed = first + static_cast<std::ptrdiff_t>(position);
  if (position < size() / 2) {
    std::move_backward(first, removed, removed + 1);
    ++head_;
  } else {
    sorted_.erase(removed);
  }
  forget(task.instructions);
  return task;
}

std::vector<Task> TaskQueue::remove(std::span<const std::size_t> positions) {
  std::vector<Task> taken;
  double instructions = 0;
  for (const std::size_t position : positions)
    instructions += taken.emplace_back(in_order()[position]).instructions;
  const auto at = [&](std::size_t position) {
    return sorted_.begin() + static_cast<std::ptrdiff_t>(head_ + position);
  };
  for (std::size_t gap = 1; gap <= positions.size(); ++gap) {
    const std::size_t end = positions[positions.size() - gap];
    const std::size_t begin =
        gap < positions.size() ? positions[positions.size() - gap - 1] + 1 : 0;
    std::move_backward(at(begin), at(end), at(end + gap));
  }
  head_ += positions.size();
  forget(instructions);
  return taken;
}

std::vector<Task> TaskQueue::take_back(std::size_t count) {
  const auto last = in_order().last(count);
  if (count == sorted_.size()) {
    instructions_ = 0;
    return std::exchange(sorted_, {});
  }
  std::vector<Task> taken(last.begin(), last.end());
  sorted_.erase(sorted_.end() - std::ssize(last), sorted_.end());
  double instructions = 0;
  for (const Task& task : taken) instructions += task.instructions;
  forget(instructions);
  return taken;
}

void TaskQueue::forget(double instructions) {
  instructions_ = empty() ? 0 : std::max(instructions_ - instructions, 0.0);
  if (head_ * 2 < sorted_.size()) return;
  sorted_.erase(sorted_.begin(),
                sorted_.begin() + static_cast<std::ptrdiff_t>(std::exchange(head_, 0)));
}

}  // namespace gridcube::balance
