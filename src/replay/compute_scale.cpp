#include "replay/compute_scale.hpp"

#include <algorithm>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>

#include "gridcube/core/quantity.hpp"

namespace gridcube::replay {
namespace {

Duration most_recorded_compute(World& world, Config config) {
  scale_compute(config, 1);
  Duration most{};
  for (const RankTimes& times : run(world, config).times) most = std::max(most, times.compute);
  return world.broadcast(most);
}

}  // namespace

void scale_compute(Config& config, double scale) {
  config.platform.speed = {Distribution::Shape::constant, scale > 0 ? 1e9 / scale : HUGE_VAL};
}

double fit_compute_scale(World& world, Config config, Duration time) {
  const double wanted_s = to_seconds(time);
  const auto time_s_at = [&](double scale) {
    scale_compute(config, scale);
    return to_seconds(time_of(world, config));
  };
  const double network_s = time_s_at(0);
  if (network_s >= wanted_s) {
    throw bad_input(
        "the anchor is {}, but its {} ranks take {} on this machine with no compute at all.\nCheck "
        "the machine, and that the measured run had the recorded input.",
        format_seconds(wanted_s), config.places.size(), format_seconds(network_s));
  }
  const double compute_s = to_seconds(most_recorded_compute(world, config));
  if (compute_s == 0)
    throw bad_input("the anchor's recording has no compute to scale.\nLeave out --anchor.");

  constexpr double precision = 1e-6;
  struct {
    double scale = 0;
    double excess_s = HUGE_VAL;
  } best;
  // The solver stops at a zero.
  const auto excess_s_at = [&](double scale) {
    const double excess_s = time_s_at(scale) - wanted_s;
    if (std::abs(excess_s) < std::abs(best.excess_s)) best = {scale, excess_s};
    return std::abs(excess_s) <= precision * wanted_s ? 0 : excess_s;
  };
  // Here the busiest rank's compute alone takes the time, but for its rounding to nanoseconds.
  double high = wanted_s / compute_s;
  double high_excess_s = excess_s_at(high);
  while (high_excess_s < 0) high_excess_s = excess_s_at(high *= 2);
  std::uintmax_t most_replays = 30;
  boost::math::tools::toms748_solve(
      excess_s_at, 0.0, high, network_s - wanted_s, high_excess_s,
      [](double below, double above) { return above - below <= precision * above; }, most_replays);

  // The time jumps where two messages change their order on a link.
  if (std::abs(best.excess_s) > 0.01 * wanted_s) {
    throw bad_input(
        "no speed of compute makes the anchor take {}; the nearest time is {}.\nAnchor on a longer "
        "run, or give --speed instead.",
        format_seconds(wanted_s), format_seconds(wanted_s + best.excess_s));
  }
  return best.scale;
}

}  // namespace gridcube::replay
