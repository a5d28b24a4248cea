#include "gridcube/platform/platform.hpp"

#include <algorithm>

#include "gridcube/core/limits.hpp"

namespace gridcube {

Link Platform::delayed(const Link& cost) const {
  const double latency_s = to_seconds(cost.latency) * delay;
  if (latency_s > limits::delay_seconds) {
    throw bad_input("--delay {} makes the latency over {:g} s.\nUse a smaller one.", delay,
                    limits::delay_seconds);
  }
  return {from_seconds(latency_s), cost.bytes_per_s / delay, cost.is_shared};
}

double Platform::speed_of(NodeId id) const {
  if (!hosts.empty() && hosts[id].speed > 0) return hosts[id].speed;
  if (speed.shape == Distribution::Shape::constant) return speed.first;
  Random random(seed, Stream::speeds, id);
  return speed.draw(random);
}

std::optional<double> Platform::mean_speed(NodeId nodes) const {
  const bool hosts_differ = !hosts.empty() && hosts[0].speed > 0;
  if (!hosts_differ && speed.shape == Distribution::Shape::constant) return std::nullopt;
  double total = 0;
  for (NodeId id = 0; id < nodes; ++id) total += speed_of(id);
  return total / nodes;
}

std::int32_t Platform::cores_of_each(NodeId nodes) const {
  if (hosts.empty()) return node.cores;
  const auto used = std::span(hosts).first(std::min<std::size_t>(nodes, hosts.size()));
  return std::ranges::min(used, {}, &Host::cores).cores;
}

}  // namespace gridcube
