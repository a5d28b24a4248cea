#include "balance/processor.hpp"

namespace gridcube::balance {

Duration Processor::time_for(double instructions) {
  const double exact_s = instructions / speed_;
  const Duration rounded = from_seconds(exact_s);
  rounding_s_ = exact_s - to_seconds(rounded);
  return rounded;
}

Duration Processor::start(const Task& task, Time now) {
  task_ = task;
  started_ = counted_to_ = now;
  done_ = 0;
  if (now > last_finish_) drift_s_ = 0;
  return length_ = time_for(task.true_instructions_);
}

Duration Processor::change_speed(double speed, Time now) {
  done_ = done_by(now);
  counted_to_ = now;
  speed_ = speed;
  if (!task_) return {};
  const Duration left = time_for(std::max(task_->true_instructions_ - done_, 0.0));
  length_ = now - started_ + left;
  return left;
}

Completion Processor::finish(PeId pe, Time now, RoundingError& rounding) {
  const Task task = *std::exchange(task_, std::nullopt);
  last_finish_ = now;
  drift_s_ += rounding_s_;
  rounding.add_task(rounding_s_, drift_s_, now - task.submit);
  return {.index = task.index,
          .pe = pe,
          .moves = task.moves,
          .ready = task.ready,
          .start = started_,
          .finish = now,
          .length = length_};
}

double Processor::instructions_left(Time now) const {
  if (!task_) return 0;
  const double left = task_->instructions - done_by(now);
  return left >= 0 ? left : -left / 2;
}

}  // namespace gridcube::balance
