#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "gridcube/workload/workload.hpp"

namespace gridcube::balance {

class Task {
 public:
  Task() = default;
  Task(std::int32_t position, const TaskSpec& spec, double estimate)
      : submit(spec.submit),
        instructions(estimate),
        bytes(spec.bytes),
        priority(spec.priority),
        index(position),
        true_instructions_(spec.instructions) {}

  Time submit{};
  // As policies and queues see it: wrong under `--estimate-error`.
  double instructions = 0;
  std::int64_t bytes = 0;
  std::int32_t priority = 0;
  // Its position in the input.
  std::int32_t index = 0;
  // From one PE to another.
  std::int32_t moves = 0;
  // Grows with each change of owner.
  std::int32_t custody = 0;
  // When it was due at its present owner.
  Time ready{};

 private:
  friend class Processor;
  double true_instructions_ = 0;
};

enum class Order { fifo, shortest };
inline constexpr auto order_names = std::to_array<std::string_view>({"fifo", "shortest"});

// Higher priority first, then by the order, then as in the input.
struct GoesFirst {
  Order order = Order::fifo;

  bool operator()(const Task& one, const Task& other) const {
    if (one.priority != other.priority) return one.priority > other.priority;
    if (order == Order::shortest && one.instructions != other.instructions) {
      return one.instructions < other.instructions;
    }
    return one.submit != other.submit ? one.submit < other.submit : one.index < other.index;
  }
};

// Waiting tasks.
class TaskQueue {
 public:
  explicit TaskQueue(Order order) : goes_first_{order} {}

  bool empty() const { return size() == 0; }
  std::size_t size() const { return sorted_.size() - head_ + unsorted_.size(); }
  double instructions() const { return instructions_; }
  // No waiting task is smaller.
  double smallest() const { return smallest_; }

  void push(const Task& task);
  const Task& front();
  Task pop_front();

  // Valid until the next change.
  std::span<const Task> in_order();
  // By position in `in_order()`. Quick near either end.
  Task remove(std::size_t position);
  // By rising positions. Quick near the front.
  std::vector<Task> remove(std::span<const std::size_t> positions);
  // The last `count` tasks, in order.
  std::vector<Task> take_back(std::size_t count);
  std::vector<Task> take_all() { return take_back(size()); }

 private:
  bool front_is_unsorted();
  void merge_unsorted();
  void forget(double instructions);

  GoesFirst goes_first_;
  // Most tasks come in order and are appended. The rest wait in a heap until there are many.
  std::vector<Task> sorted_;
  std::size_t head_ = 0;
  std::vector<Task> unsorted_;
  double instructions_ = 0;
  double smallest_ = 0;
};

}  // namespace gridcube::balance
