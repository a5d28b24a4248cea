#pragma once

#include <optional>

#include "balance/protocol.hpp"
#include "balance/rounding.hpp"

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

  Completion finish(PeId pe, Time now, RoundingError& rounding);
  std::optional<Task> abandon() { return std::exchange(task_, std::nullopt); }

  // By the task's estimate. Past that, half of the overrun so far.
  double instructions_left(Time now) const;

 private:
  Duration time_for(double instructions);
  double done_by(Time now) const { return done_ + speed_ * to_seconds(now - counted_to_); }

  double speed_;
  std::optional<Task> task_;
  Time started_{};
  Duration length_{};
  double done_ = 0;
  Time counted_to_{};
  Time last_finish_{};
  // Exact less rounded time: of this task, and of those before it since the PE was last idle.
  double rounding_s_ = 0;
  double drift_s_ = 0;
};

}  // namespace gridcube::balance
