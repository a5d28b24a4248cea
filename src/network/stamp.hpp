#pragma once

#include <algorithm>

#include "gridcube/network/profile.hpp"
#include "gridcube/network/transit.hpp"

// A profile needs no second run. Each rank and each message carries what the time would be on a
// free network, and the longest chain of causes that has led to it.
namespace gridcube::network {

struct IdealTime {
  void advance_to(const IdealTime& other) {
    time = std::max(time, other.time);
    steady = std::max(steady, other.steady);
  }

  Time time{};
  // If also every step took its usual time.
  Time steady{};
};

// A stretch that a rank has kept, or with no rank the start of the run.
struct StretchId {
  Rank rank = -1;
  std::int32_t number = 0;
};

struct Path {
  void add(Cause cause, Duration length) {
    since[cause] += length;
    end += length;
  }
  void extend_to(Time time, Cause cause) { add(cause, std::max(time - end, Duration{})); }

  StretchId after;
  // The end of that stretch.
  Time start{};
  Time end{};
  CauseTimes since;
};

struct Stamp {
  IdealTime ideal;
  Path path;
  // Of a message.
  Time sent{};
};
static_assert(sizeof(Stamp) == stamp_bytes);

// It ends the body of a message that `is_stamped`.
inline Stamp& stamp_of(const Message& message) {
  const std::span<std::byte> bytes = message.bytes();
  return *reinterpret_cast<Stamp*>(bytes.data() + bytes.size() - sizeof(Stamp));
}

}  // namespace gridcube::network
