#include "balance/processor.hpp"

namespace gridcube::balance {

Duration Processor::start(const Task& task, Time now) {
  task_ = task;
  started_ = counted_to_ = now;
  done_ = 0;
  return length_ = from_seconds(task.true_instructions_ / speed_);
}

Duration Processor::change_speed(double speed, Time now) {
  done_ = done_by(now);
  counted_to_ = now;
  speed_ = speed;
  if (!task_) return {};
  const Duration left = from_seconds(std::max(task_->true_instructions_ - done_, 0.0) / speed);
  length_ = now - started_ + left;
  return left;
}

Completion Processor::finish(PeId pe, Time now) {
  const Task task = *std::exchange(task_, std::nullopt);
  return {task.index, pe, task.moves, task.ready, started_, now, length_};
}

double Processor::instructions_left(Time now) const {
  if (!task_) return 0;
  const double left = task_->instructions - done_by(now);
  return left >= 0 ? left : -left / 2;
}

}  // namespace gridcube::balance
