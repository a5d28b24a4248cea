#include "replay/jitter.hpp"

#include <algorithm>
#include <utility>

namespace gridcube::replay {

Event JitterFilter::filter(const SpooledEvent& spooled) {
  constexpr std::int64_t dearest_interruption_ns = 50'000;
  Event event = spooled.event;
  if (event.op == Op::idle) return event;
  const std::int32_t last_site = std::exchange(last_site_, event.site);
  if (event.cpu_ns == 0) return event;
  Recent& recent = steps_[{last_site, event.site}];
  auto sorted = recent.lengths_ns;
  recent.lengths_ns[recent.count++ % sorted.size()] = event.cpu_ns;
  if (recent.count <= sorted.size()) return event;

  std::ranges::sort(sorted);
  const std::int64_t usual_ns = sorted[2];
  // Different work may lie between the same two sites, if the program wraps its MPI calls.
  const bool is_steady = sorted[3] - sorted[1] <= usual_ns / 4;
  if (!is_steady) return event;
  const std::int64_t excess_ns = event.cpu_ns - usual_ns;
  if (excess_ns > 0 && excess_ns <= spooled.interruptions * dearest_interruption_ns) {
    event.cpu_ns = usual_ns;
    removed_ns_ += excess_ns;
  } else if (std::abs(excess_ns) <= std::max(usual_ns, 10 * dearest_interruption_ns)) {
    event.excess_ns =
        static_cast<std::int32_t>(std::clamp<std::int64_t>(excess_ns, INT32_MIN, INT32_MAX));
  }
  return event;
}

}  // namespace gridcube::replay
