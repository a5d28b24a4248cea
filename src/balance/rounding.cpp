#include "balance/rounding.hpp"

#include <algorithm>
#include <cmath>

namespace gridcube::balance {
namespace {

// As fractions. Errors largely cancel in a total, which can therefore be held to more.
constexpr double allowed_in_total = 0.001;
constexpr double allowed_in_one_response = 0.01;

}  // namespace

void RoundingError::add_task(double length_s, double finish_s, Duration response) {
  busy_s_ += length_s;
  response_s_ += finish_s;
  if (std::abs(finish_s) > allowed_in_one_response * to_seconds(response))
    longest_wrong_response_s_ = std::max(longest_wrong_response_s_, to_seconds(response));
}

void RoundingError::add(const RoundingError& other) {
  busy_s_ += other.busy_s_;
  response_s_ += other.response_s_;
  longest_wrong_response_s_ = std::max(longest_wrong_response_s_, other.longest_wrong_response_s_);
}

void RoundingError::check(const Result& result) const {
  const auto pes = static_cast<double>(result.messages.size());
  const double all_busy_s = result.utilization * result.makespan_s * pes;
  const double all_response_s = result.mean_response_s * static_cast<double>(result.completed);
  if (std::abs(busy_s_) > allowed_in_total * all_busy_s ||
      std::abs(response_s_) > allowed_in_total * all_response_s ||
      longest_wrong_response_s_ >= result.p99_response_s) {
    throw bad_input(
        "the tasks are too short for the clock's steps of 1 ns: rounding their lengths would make "
        "the figures of `{}` wrong.\nGive the tasks more instructions, or the PEs a lower --speed.",
        result.policy);
  }
}

}  // namespace gridcube::balance
