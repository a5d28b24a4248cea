#include <algorithm>

#include "cube/vector_targets.hpp"
#include "gridcube/cube/kernels.hpp"

namespace gridcube::cube {
namespace {

constexpr int pi_lanes = 8;
using Reals = double __attribute__((vector_size(pi_lanes * sizeof(double))));

// Division is the slow step, so four fractions are put over one denominator.
constexpr std::int64_t panels_per_step = std::int64_t{4} * pi_lanes;

// The sum of 1 / (1 + x^2) at x = first, first + gap, ...
GRIDCUBE_VECTORISED double sum_heights(double first, double gap, std::int64_t steps) {
  const Reals offsets = Reals{0, 4, 8, 12, 16, 20, 24, 28} * gap;
  // Half as wide, so that it stays in a register where vectors have only 256 bits.
  double sums __attribute__((vector_size(sizeof(Reals) / 2))){};
  for (std::int64_t step = 0; step < steps; ++step) {
    const Reals x = offsets + (first + static_cast<double>(step * panels_per_step) * gap);
    const Reals a = 1 + x * x;
    const Reals b = 1 + (x + gap) * (x + gap);
    const Reals c = 1 + (x + 2 * gap) * (x + 2 * gap);
    const Reals d = 1 + (x + 3 * gap) * (x + 3 * gap);
    const Reals heights = ((a + b) * (c * d) + (c + d) * (a * b)) / ((a * b) * (c * d));
    sums += __builtin_shufflevector(heights, heights, 0, 1, 2, 3) +
            __builtin_shufflevector(heights, heights, 4, 5, 6, 7);
  }
  return sums[0] + sums[1] + sums[2] + sums[3];
}

}  // namespace

double sum_panels(Stripe stripe) {
  const double width = 1 / static_cast<double>(stripe.panels);
  const auto midpoint = [&](std::int64_t index) {
    return (static_cast<double>(stripe.first + index * stripe.stride) + 0.5) * width;
  };
  // Summing in blocks keeps the rounding error from growing with the number of panels.
  constexpr std::int64_t steps_per_block = 1024;
  const std::int64_t count = stripe.size();
  long double heights = 0;
  std::int64_t done = 0;
  while (const std::int64_t steps = std::min((count - done) / panels_per_step, steps_per_block)) {
    heights += sum_heights(midpoint(done), static_cast<double>(stripe.stride) * width, steps);
    done += steps * panels_per_step;
  }
  for (; done < count; ++done) heights += 1 / (1 + midpoint(done) * midpoint(done));
  return static_cast<double>(4 * heights * width);
}

}  // namespace gridcube::cube
