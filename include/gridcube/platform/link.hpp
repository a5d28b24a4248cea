#pragma once

#include <cmath>
#include <cstdint>

#include "gridcube/core/time.hpp"

namespace gridcube {

// The default link costs nothing.
struct Link {
  Duration latency{};
  double bytes_per_s = INFINITY;
  // Otherwise every message has the whole bandwidth, as on a backbone of no set width.
  bool is_shared = true;

  // How long `bytes` occupy the link.
  Duration hold(std::int64_t bytes) const {
    return from_seconds(static_cast<double>(bytes) / bytes_per_s);
  }
  Duration transit(std::int64_t bytes) const { return latency + hold(bytes); }

  bool is_free() const { return latency == Duration{} && std::isinf(bytes_per_s); }
  bool operator==(const Link&) const = default;
};

}  // namespace gridcube
