#pragma once

#include <chrono>

#include "gridcube/core/error.hpp"
#include "gridcube/core/limits.hpp"

namespace gridcube {

using Duration = std::chrono::nanoseconds;
// An instant, counted from the scenario's zero.
using Time = Duration;

inline constexpr Time never = Time::max();
inline constexpr Time end_of_time{static_cast<Time::rep>(limits::seconds * 1e9)};

constexpr double to_seconds(Duration duration) {
  return static_cast<double>(duration.count()) / 1e9;
}

[[noreturn]] void refuse_time(double seconds);

// Rounds to the nearest nanosecond.
inline Duration from_seconds(double seconds) {
  if (!(seconds >= 0 && seconds <= limits::seconds)) refuse_time(seconds);
  return Duration{__builtin_llrint(seconds * 1e9)};
}

// A trace's waits can total more than 64 bits of nanoseconds.
class DurationSum {
 public:
  DurationSum& operator+=(Duration duration) {
    nanoseconds_ += duration.count();
    return *this;
  }
  DurationSum& operator+=(const DurationSum& other) {
    nanoseconds_ += other.nanoseconds_;
    return *this;
  }
  double seconds() const { return static_cast<double>(nanoseconds_) / 1e9; }

 private:
  __extension__ __int128 nanoseconds_ = 0;
};

// Real time on this host, from an arbitrary zero.
inline Duration real_now() { return std::chrono::steady_clock::now().time_since_epoch(); }

}  // namespace gridcube
