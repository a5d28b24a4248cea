#pragma once

#include <cstdint>
#include <ctime>

namespace gridcube::replay {

// This thread's CPU time. Asking the kernel is a system call, and real time is not. So a step that
// was too short for another process to have had the core is measured in real time.
class ThreadClock {
 public:
  std::int64_t now_ns() {
    constexpr std::int64_t shortest_switch_ns = 2000;
    // Keeps the two clocks' drift out of the next long step.
    constexpr std::int64_t longest_unasked_ns = 200'000;
    const std::int64_t real_ns = read(CLOCK_MONOTONIC);
    if (real_ns - last_real_ns_ > shortest_switch_ns || real_ns - asked_at_ns_ > longest_unasked_ns)
      return ask();
    last_real_ns_ = real_ns;
    return answer_ns_ + real_ns - asked_at_ns_;
  }

  std::int64_t ask() {
    answer_ns_ = read(CLOCK_THREAD_CPUTIME_ID);
    asked_at_ns_ = last_real_ns_ = read(CLOCK_MONOTONIC);
    return answer_ns_;
  }

  // Whether the last reading came from the kernel, and so includes the cost of asking.
  bool has_just_asked() const { return asked_at_ns_ == last_real_ns_; }

 private:
  static std::int64_t read(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  }

  std::int64_t answer_ns_ = 0;
  std::int64_t asked_at_ns_ = 0;
  std::int64_t last_real_ns_ = 0;
};

}  // namespace gridcube::replay
