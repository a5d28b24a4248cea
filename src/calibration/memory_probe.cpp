#include "calibration/memory_probe.hpp"

#include <algorithm>

namespace gridcube::calibration {
namespace {

// Of all the ranks together. It is STREAM's scale: a library's copy may bypass the caches, which
// computations do not.
double bytes_per_s_over(World& world, int cores, std::size_t array_bytes) {
  constexpr std::size_t least_moved_bytes = 64 << 20;
  const std::size_t sweeps = std::max<std::size_t>(least_moved_bytes / array_bytes, 2);
  std::vector<double> from;
  std::vector<double> to;
  world.together([&] {
    if (world.rank() < cores) to = from = std::vector(array_bytes / sizeof(double), 1.0);
  });
  Duration quickest = Duration::max();
  for (int trial = 0; trial < 3; ++trial) {
    const Duration started = real_now();
    for (std::size_t sweep = 0; sweep < sweeps; ++sweep) {
      std::ranges::transform(from, to.begin(), std::negate{});
      from.swap(to);
    }
    const std::vector<Duration> taken = world.gather(std::vector{real_now() - started});
    if (world.is_root()) quickest = std::min(quickest, std::ranges::max(taken));
  }
  return static_cast<double>(cores * sweeps * array_bytes) / to_seconds(quickest);
}

}  // namespace

Platform::Node measure_memory(World& world, int cores) {
  // Well past the caches of a core, and of a whole node.
  std::size_t array_bytes = std::max(32 << 20, (256 << 20) / cores);
  Platform::Node node{.cores = cores,
                      .memory_bytes_per_s = bytes_per_s_over(world, cores, array_bytes)};
  constexpr double clearly_quicker = 1.3;
  constexpr std::size_t least_array_bytes = 64 << 10;
  for (bool fits = false; !fits && array_bytes > least_array_bytes;) {
    array_bytes /= 2;
    fits = world.broadcast(bytes_per_s_over(world, cores, array_bytes) >
                           clearly_quicker * node.memory_bytes_per_s);
  }
  // Two arrays of this size fit, and two of twice the size did not.
  node.cache_bytes = 3 * static_cast<double>(array_bytes);
  return node;
}

}  // namespace gridcube::calibration
