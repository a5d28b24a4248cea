#pragma once

#include <ctime>

inline double cpu_s() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

// Takes that much CPU time however the cores are shared.
inline void compute(double seconds) {
  for (const double end = cpu_s() + seconds; cpu_s() < end;) {
  }
}
