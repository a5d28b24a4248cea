#include "gridcube/platform/platform.hpp"

#include <algorithm>

#include "gridcube/core/limits.hpp"

namespace gridcube {

namespace {

double speed_among(std::vector<Rate> rates, double size, bool is_alone) {
  const auto unlike = [&](const Rate& rate) { return (rate.nodes == 1) != is_alone; };
  if (!std::ranges::all_of(rates, unlike)) std::erase_if(rates, unlike);
  const auto above = std::ranges::lower_bound(rates, size, {}, &Rate::size);
  if (above == rates.begin()) return above->operations_per_s;
  const Rate& below = above[-1];
  if (above == rates.end()) return below.operations_per_s;
  return std::lerp(below.operations_per_s, above->operations_per_s,
                   std::log(size / below.size) / std::log(above->size / below.size));
}

}  // namespace

double speed_at(const std::vector<Rate>& rates, double size, double fullness) {
  return std::lerp(speed_among(rates, size, true), speed_among(rates, size, false), fullness);
}

// A rounded step: half of the traffic at the cache's size, and 16 parts in 17 at twice that.
double Platform::Node::miss_ratio(double touched_bytes) const {
  if (cache_bytes == 0) return 1;
  const double excess = touched_bytes / cache_bytes;
  const double odds = (excess * excess) * (excess * excess);
  return odds / (1 + odds);
}

Link Platform::delayed(const Link& cost) const {
  const double latency_s = to_seconds(cost.latency) * delay * latency_factor;
  if (latency_s > limits::delay_seconds) {
    throw bad_input("--delay {} makes the latency over {:g} s.\nUse a smaller one.", delay,
                    limits::delay_seconds);
  }
  return {from_seconds(latency_s), cost.bytes_per_s / delay * bandwidth_factor, cost.is_shared};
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
