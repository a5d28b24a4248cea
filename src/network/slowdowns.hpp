#pragma once

#include "gridcube/platform/calibrated.hpp"
#include "network/algorithms/catalogue.hpp"

namespace gridcube::network {

Slowdown blend(const Slowdown& from, const Slowdown& to, double share);

// The size by which an algorithm's slowdown is looked up.
std::int64_t curve_bytes(const CollectiveCall& call, algorithms::Algorithm algorithm);
// What a rank reads and writes during the call.
std::int64_t touched_bytes(const CollectiveCall& call);

// A machine's slowdown curves. Between two sizes they follow the logarithms, and past their ends
// they are level.
class Slowdowns {
 public:
  explicit Slowdowns(std::span<const SlowdownCurve> curves);

  bool empty() const { return sends_.empty() && collectives_.empty(); }
  Slowdown of_send(std::int64_t bytes) const;
  // Nothing if that algorithm was not measured. Its messages are then plain sends.
  std::optional<Slowdown> of(const CollectiveCall& call, algorithms::Algorithm algorithm) const;

 private:
  using Knots = std::span<const SlowdownCurve::Knot>;

  struct Curve {
    Collective collective;
    algorithms::Algorithm algorithm;
    Knots knots;
  };

  Knots sends_;
  std::vector<Curve> collectives_;
  // Most messages have the size of the one before.
  mutable std::int64_t last_bytes_ = -1;
  mutable Slowdown last_;
};

}  // namespace gridcube::network
