#pragma once

#include "gridcube/platform/topology.hpp"
#include "gridcube/runtime/message.hpp"

namespace gridcube::network {

enum class Lane : std::uint8_t {
  // Holds each link for its bytes, first come first served.
  ordered,
  // The same, but a notice does not wait for it.
  bulk,
  // Holds no link and is counted on none. It only stays behind earlier `ordered` messages.
  notice,
};

// Begins the head of any message that crosses links.
struct Transit {
  Journey journey;
  // Gets it when its last byte reaches the destination.
  ActorId receiver = 0;
  // As links count it.
  std::int64_t bytes = 0;
  // Of its last byte behind its first. Inside a node, it holds the caches and memory for so long.
  Duration lag{};
  Lane lane = Lane::ordered;
  bool has_arrived = false;
  // In a profiled run, the last `stamp_bytes` of the message are the profiler's.
  bool is_stamped = false;
  // Between the payload and those, to align them.
  std::uint8_t padding_bytes = 0;
  // Multiplies each of its costs.
  float slowdown = 1;
};

inline constexpr std::size_t stamp_bytes = 112;

inline Duration slowed(Duration cost, float slowdown) {
  return slowdown == 1 ? cost : from_seconds(to_seconds(cost) * slowdown);
}

}  // namespace gridcube::network
