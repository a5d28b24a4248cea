#pragma once

#include <cstdint>
#include <ctime>
#include <map>

#include "replay/interval.hpp"

#ifdef __x86_64__
#include <x86intrin.h>
#endif

namespace gridcube::replay {

// Follows the thread that last called MPI. Asking the kernel is a system call, so a lap that was
// too short for another process to have had the core is measured in real time.
class ThreadClock {
 public:
  ThreadClock();

  Lap lap() {
    const std::uint64_t now = ticks();
    const std::uint64_t step = now - last_tick_;
    if (step > longest_unasked_lap_ || now - asked_at_tick_ > longest_unasked_)
      return long_lap(step);
    last_tick_ = now;
    return {short_lap_ns(step)};
  }

  // In place of `lap`, when the last one was another thread's.
  Lap take_over();
  // The recorder's own writing is not the program's.
  void discount_io(std::int64_t bytes) { usage_.io_bytes += bytes; }

  struct Threading {
    bool computes_in_threads = false;
    bool shared_cores = false;
  };
  // Of the whole run so far.
  Threading threading();

 private:
  struct Reading {
    std::int64_t cpu_ns = 0;
    std::int64_t real_ns = 0;
  };
  struct Scheduled {
    std::int64_t cpu_ns = 0;
    // Ready to run, and waiting for a core.
    std::int64_t queued_ns = 0;
  };
  // All that takes several system calls to learn.
  struct Usage {
    Scheduled own;
    std::int64_t others_cpu_ns = 0;
    std::int64_t system_ns = 0;
    std::int64_t sleeps = 0;
    std::int64_t io_bytes = 0;
  };
  struct Team {
    Usage usage;
    std::map<long, Scheduled> others;
  };

  static std::int64_t read(clockid_t clock);
  static std::uint64_t ticks() {
#ifdef __x86_64__
    return __rdtsc();
#else
    return read(CLOCK_MONOTONIC);
#endif
  }
  static Scheduled read_scheduled(const char* path);
  static Usage read_usage();
  static Team read_team();

  std::int64_t short_lap_ns(std::uint64_t step) const {
    const auto ticks_outside = static_cast<std::int64_t>(step - lap_cost_ticks_);
    return ticks_outside > 0 ? ns_in(ticks_outside) : 0;
  }
  std::int64_t ns_in(std::int64_t count) const {
    return static_cast<std::int64_t>(static_cast<double>(count) * ns_per_tick_);
  }
  std::uint64_t ticks_in(std::int64_t ns) const {
    return static_cast<std::uint64_t>(static_cast<double>(ns) / ns_per_tick_);
  }
  // The laps since the kernel was last asked.
  std::int64_t unasked_ns() const {
    return ns_in(static_cast<std::int64_t>(last_tick_ - asked_at_tick_));
  }
  Lap long_lap(std::uint64_t step);
  void restart();
  void explain(Lap& lap, std::int64_t away_ns);
  void explain_by_threads(Lap& lap);

  std::uint64_t last_tick_ = 0;
  std::uint64_t asked_at_tick_ = 0;
  std::uint64_t longest_unasked_lap_ = 0;
  std::uint64_t longest_unasked_ = 0;
  std::uint64_t lap_cost_ticks_ = 0;
  double ns_per_tick_ = 1;
  std::int64_t asking_cost_ns_ = 0;
  Reading asked_;
  std::int64_t last_timer_tick_ns_ = 0;
  std::int64_t last_away_ns_ = 0;
  Usage usage_;
  Team team_;
  Team first_team_;
};

}  // namespace gridcube::replay
