#include "cube/vector_targets.hpp"
#include "gridcube/cube/kernels.hpp"

namespace gridcube::cube {
namespace {

GRIDCUBE_VECTORISED void relax_row(const double* __restrict from, double* __restrict to,
                                   std::int64_t width) {
  const std::int64_t pitch = width + 2;
  for (std::int64_t x = 0; x < width; ++x)
    to[x] = (from[x - 1] + from[x + 1] + from[x - pitch] + from[x + pitch]) / 4;
}

}  // namespace

void relax_cells(const double* from, double* to, std::int64_t width, std::int64_t height) {
  for (std::int64_t y = 1; y <= height; ++y) {
    const std::int64_t first = y * (width + 2) + 1;
    relax_row(from + first, to + first, width);
  }
}

}  // namespace gridcube::cube
