#pragma once

#include <optional>

#include "balance/protocol.hpp"

namespace gridcube::balance {

// Runs one task at a time, and alone knows its true size.
class Processor {
 public:
  explicit Processor(double speed) : speed_(speed) {}

  double speed() const { return speed_; }
  bool busy() const { return task_.has_value(); }

  // Each gives the time that is left.
  Duration start(const Task& task, Time now);
  Duration change_speed(double speed, Time now);

  Completion finish(PeId pe, Time now);
  void abandon() { task_.reset(); }

  // By the task's estimate. Past that, half of the overrun so far.
  double instructions_left(Time now) const;

 private:
  double done_by(Time now) const { return done_ + speed_ * to_seconds(now - counted_to_); }

  double speed_;
  std::optional<Task> task_;
  Time started_{};
  Duration length_{};
  double done_ = 0;
  Time counted_to_{};
};

}  // namespace gridcube::balance
