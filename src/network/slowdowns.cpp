#include "network/slowdowns.hpp"

#include <cmath>

#include "gridcube/core/error.hpp"
#include "network/overrides.hpp"

namespace gridcube::network {
namespace {

Slowdown interpolate(std::span<const SlowdownCurve::Knot> knots, std::int64_t bytes) {
  const auto above = std::ranges::lower_bound(knots, bytes, {}, &SlowdownCurve::Knot::bytes);
  if (above == knots.end()) return knots.back().slowdown;
  if (above == knots.begin() || above->bytes == bytes) return above->slowdown;
  const SlowdownCurve::Knot& below = above[-1];
  // One more, so that an empty message has a logarithm.
  const auto octaves = [](std::int64_t size) { return std::log2(static_cast<double>(size + 1)); };
  const double share =
      (octaves(bytes) - octaves(below.bytes)) / (octaves(above->bytes) - octaves(below.bytes));
  return blend(below.slowdown, above->slowdown, share);
}

}  // namespace

Slowdown blend(const Slowdown& from, const Slowdown& to, double share) {
  const auto between = [&](float Slowdown::*part) {
    return static_cast<float>(std::lerp(from.*part, to.*part, share));
  };
  return {between(&Slowdown::within_node), between(&Slowdown::between_nodes),
          between(&Slowdown::in_memory)};
}

// An algorithm that joins blocks sends messages that grow with the ranks.
std::int64_t curve_bytes(const CollectiveCall& call, algorithms::Algorithm algorithm) {
  using enum algorithms::Algorithm;
  const bool joins_blocks = algorithm == bruck || algorithm == recursive_doubling ||
                            algorithm == two_level || algorithm == gather_bcast;
  return joins_blocks && !algorithms::works_on_vector(call.collective) ? call.ranks * call.bytes()
                                                                       : call.bytes();
}

std::int64_t touched_bytes(const CollectiveCall& call) {
  using enum Collective;
  if (call.collective == alltoall || call.collective == alltoallv)
    return 2 * call.bytes() * call.ranks;
  return algorithms::works_on_vector(call.collective) ? 2 * call.bytes()
                                                      : call.bytes() * (call.ranks + 1);
}

Slowdowns::Slowdowns(std::span<const SlowdownCurve> curves) {
  for (const SlowdownCurve& curve : curves) {
    if (curve.call == SlowdownCurve::send) {
      sends_ = curve.knots;
      continue;
    }
    const auto [collective, choice] =
        algorithms::parse_override(curve.call, curve.algorithm, curve.place);
    collectives_.push_back({collective, choice.algorithm, curve.knots});
  }
}

Slowdown Slowdowns::of_send(std::int64_t bytes) const {
  if (!sends_.empty() && bytes != last_bytes_) last_ = interpolate(sends_, bytes);
  last_bytes_ = bytes;
  return last_;
}

std::optional<Slowdown> Slowdowns::of(const CollectiveCall& call,
                                      algorithms::Algorithm algorithm) const {
  for (const Curve& curve : collectives_) {
    if (curve.collective == call.collective && curve.algorithm == algorithm)
      return interpolate(curve.knots, curve_bytes(call, algorithm));
  }
  return std::nullopt;
}

}  // namespace gridcube::network
