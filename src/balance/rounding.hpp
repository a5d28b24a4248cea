#pragma once

#include "gridcube/balance/result.hpp"

namespace gridcube::balance {

// What a run's figures lose because each task's length is rounded to the clock's nanosecond.
class RoundingError {
 public:
  // `length_s` is the task's exact length less the rounded one. `finish_s` adds the same for the
  // tasks that it waited behind.
  void add_task(double length_s, double finish_s, Duration response);
  void add(const RoundingError& other);

  // Throws if the result's figures are noticeably off.
  void check(const Result& result) const;

 private:
  double busy_s_ = 0;
  double response_s_ = 0;
  // Of the responses that are noticeably off. Negative if none is.
  double longest_wrong_response_s_ = -1;
};

}  // namespace gridcube::balance
