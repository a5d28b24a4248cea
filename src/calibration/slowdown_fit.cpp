// A library's protocols and copies make some sizes dearer than a few costs can say. So each size
// gets factors for its messages.
#include <algorithm>
#include <boost/range/adaptor/reversed.hpp>

#include "calibration/emulation.hpp"
#include "calibration/fitting.hpp"
#include "calibration/least_squares.hpp"
#include "gridcube/core/text.hpp"
#include "network/job_options.hpp"

namespace gridcube::calibration {
namespace {

// By call and algorithm.
using Curves = std::map<std::pair<std::string, std::string>, Sizes>;

Curves sort_into_curves(const Fitting& fitting, const Platform& platform) {
  const network::Library library(platform.mpi);
  Curves curves;
  for (const Measurement& measured : fitting.times) {
    const Point& point = measured.point;
    auto call = collective_at(point);
    if (!call) {
      curves[{std::string(SlowdownCurve::send), ""}][point.bytes].push_back(measured);
      continue;
    }
    if (point.ranks_per_node < platform.node.cores) continue;
    const network::Layout layout = network::layout_in_order(point.ranks, point.ranks_per_node);
    if (point.ranks_per_node > 1) call->layout = &layout;
    const auto algorithm = library.chosen_algorithm(*call);
    curves[{name_of(point.call, call_names),
            std::string(entry_of(call->collective, algorithm).name)}]
          [network::curve_bytes(*call, algorithm)]
              .push_back(measured);
  }
  return curves;
}

Slowdown slowdown_from(const LeastSquares::Values& logarithms, std::optional<float> in_memory) {
  const auto factor = [](double logarithm) {
    return static_cast<float>(std::clamp(std::exp(logarithm), 1 / Slowdown::most, Slowdown::most));
  };
  return {factor(logarithms[0]), factor(logarithms[1]), in_memory.value_or(factor(logarithms[0]))};
}

bool misses_caches(const Platform::Node& node, const Point& point) {
  const auto call = collective_at(point);
  const std::int64_t touched = call ? network::touched_bytes(*call) : 2 * point.bytes;
  return node.miss_ratio(static_cast<double>(touched)) > 0.9;
}

// `platform` has the one curve, whose one knot this fits. Unless it is given, the factor in memory
// is the one within a node.
Slowdown fit_size(const Fitting& fitting, Platform& platform, std::span<const Measurement> times,
                  std::optional<float> in_memory) {
  const bool is_send = platform.mpi.slowdowns[0].call == SlowdownCurve::send;
  const auto residual = [&](const LeastSquares::Values& logarithms, std::size_t row) {
    // A factor that the times hardly depend on stays near the other, or for plain sends near 1.
    if (row == times.size()) return 0.3 * (logarithms[1] - (is_send ? 0 : logarithms[0]));
    if (row > times.size()) return 0.02 * logarithms[0];
    platform.mpi.slowdowns[0].knots = {{0, slowdown_from(logarithms, in_memory)}};
    // What matters most is the call as it runs on many nodes.
    const double weight = times[row].point.nodes() > 1 && !is_send ? 3 : 1;
    return weight * log_error(fitting.world, platform, times[row]);
  };
  const auto depends = [&](std::size_t row, std::size_t unknown) {
    return row >= times.size() || unknown == 0 || times[row].point.nodes() > 1;
  };
  return slowdown_from(
      solve({times.size() + 2, residual, depends, 3, fitting.deadline}, {0, 0}).unknowns,
      in_memory);
}

// A size that was measured in one node alone says nothing of the network, and takes that factor
// from the nearest size that does.
void fill_between_nodes(std::vector<SlowdownCurve::Knot>& knots, const Sizes& sizes) {
  std::vector<int> known;
  for (int knot = 0; const auto& [bytes, times] : sizes) {
    if (std::ranges::any_of(times, [](const Measurement& one) { return one.point.nodes() > 1; }))
      known.push_back(knot);
    ++knot;
  }
  for (int knot = 0; knot < std::ssize(knots); ++knot) {
    const auto nearest =
        std::ranges::min_element(known, {}, [&](int other) { return std::abs(other - knot); });
    knots[knot].slowdown.between_nodes =
        nearest == known.end() ? 1 : knots[*nearest].slowdown.between_nodes;
  }
}

}  // namespace

std::vector<SlowdownCurve> fit_slowdowns(const Fitting& fitting, Platform platform) {
  std::vector<SlowdownCurve> fitted;
  for (const auto& [names, sizes] : sort_into_curves(fitting, platform)) {
    SlowdownCurve curve{names.first, names.second};
    platform.mpi.slowdowns = {curve};
    // A size that fits the caches on two nodes may not on many. What its misses will then cost is
    // known from the next larger size that missed.
    float per_copy = 1;
    for (const auto& [bytes, times] : boost::adaptors::reverse(sizes)) {
      // An eager message goes through a buffer between the two ranks.
      const float copies = bytes <= platform.mpi.eager_bytes ? 2 : 1;
      const bool misses = misses_caches(platform.node, times.back().point);
      const Slowdown slowdown = fit_size(fitting, platform, times,
                                         misses ? std::nullopt : std::optional{copies * per_copy});
      per_copy = slowdown.in_memory / copies;
      curve.knots.insert(curve.knots.begin(), {bytes, slowdown});
    }
    fill_between_nodes(curve.knots, sizes);
    fitted.push_back(std::move(curve));
  }
  return fitted;
}

}  // namespace gridcube::calibration
