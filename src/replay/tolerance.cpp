#include "replay/tolerance.hpp"

#include <cmath>

namespace gridcube::replay {

// The time is nearly linear in the latency, so a few secant steps find it.
std::optional<double> tolerated_latency_s(World& world, Config config, Duration time) {
  const double allowed_s = 0.05 * to_seconds(time);
  const double base_s = to_seconds(config.platform.link.latency);
  std::pair<double, double> low{0, 0};
  std::optional<std::pair<double, double>> high;
  double added_s = std::max(allowed_s / 1000, 1e-8);
  const double most_added_s =
      std::min(1e4 * allowed_s + 1, limits::delay_seconds / config.platform.delay - base_s);
  constexpr int most_replays = 20;
  for (int replays = 0; replays < most_replays && added_s < most_added_s; ++replays) {
    config.platform.link.latency = from_seconds(base_s + added_s);
    const double cost_s = to_seconds(time_of(world, config) - time);
    if (std::abs(cost_s - allowed_s) <= allowed_s / 100) return base_s + added_s;
    (cost_s < allowed_s ? low : high.emplace()) = {added_s, cost_s};
    if (!high) {
      added_s *= cost_s > allowed_s / 1000 ? allowed_s / cost_s : 1000;
      continue;
    }
    if (high->first - low.first <= std::max(1e-9, high->first / 100)) return base_s + low.first;
    const double share = (allowed_s - low.second) / (high->second - low.second);
    added_s = std::lerp(low.first, high->first, replays % 3 == 2 ? 0.5 : share);
  }
  return high ? std::optional{base_s + low.first} : std::nullopt;
}

}  // namespace gridcube::replay
