#include "calibration/program_speeds.hpp"

#include <algorithm>
#include <cmath>

#include "cube/bench_setup.hpp"
#include "gridcube/core/statistics.hpp"

namespace gridcube::calibration {
namespace {

double run_s(World& world, const ProgramTime& probe, Clock clock, const Platform& platform) {
  const auto entry = cube::programs().find(probe.program);
  cube::Problem problem = cube::default_problem(entry.thing);
  problem.nodes = probe.ranks;
  problem.size = probe.size;
  return cube::run(world, {entry, problem, platform, clock, probe.ranks}).time_s;
}

double emulated_s(const ProgramTime& probe, Platform platform, double speed) {
  World lone(false);
  platform.speed = {Distribution::Shape::constant, speed};
  return run_s(lone, probe, Clock::virtual_time, platform);
}

// The usual sizes come first, and those furthest from them last.
std::vector<ProgramTime> plan_probes(int cores) {
  std::vector<ProgramTime> probes;
  for (const int doublings : {0, -2, -4, -6, -1, -3, -5, 1, 2}) {
    for (const auto& [name, benchmark] : cube::programs().entries()) {
      const auto size = static_cast<std::int64_t>(
          std::ldexp(static_cast<double>(benchmark.default_size), doublings));
      if (size >= 1) probes.push_back({name, size, 1});
      if (size >= cores && cores > 1) probes.push_back({name, size, cores});
    }
  }
  return probes;
}

// The time is that of the messages plus the operations over the speed, while the speed is low
// enough for no computation to wait for memory.
std::optional<double> speed_for(const ProgramTime& probe, const Platform& platform) {
  constexpr double low = 1e7;
  const double low_s = emulated_s(probe, platform, low);
  const double operations_s = emulated_s(probe, platform, low / 2) - low_s;
  const double messages_s = low_s - operations_s;
  if (probe.seconds <= messages_s || operations_s <= 0) return std::nullopt;
  return low * operations_s / (probe.seconds - messages_s);
}

}  // namespace

std::vector<ProgramTime> time_programs(World& world, int cores, Duration budget) {
  const Platform real{.topology = parse_topology("complete")};
  const Duration started = real_now();
  const auto used = [&] { return world.broadcast(real_now() - started); };

  // This pass warms up, and its times stand only if there is no time for another.
  std::vector<ProgramTime> probes;
  for (ProgramTime probe : plan_probes(cores)) {
    const bool is_usual = probe.size == cube::programs().find(probe.program).thing.default_size;
    if (!is_usual && used() > budget / 5) break;
    probe.seconds = run_s(world, probe, Clock::wall, real);
    probes.push_back(probe);
  }
  // Seconds apart, so that a spell in which another program takes a core does not spoil them all.
  constexpr int most_passes = 9;
  std::vector<Numbers> samples_s(probes.size());
  for (int pass = 1; pass <= most_passes && used() / pass * (pass + 1) < budget; ++pass) {
    for (std::size_t i = 0; i < probes.size(); ++i) {
      samples_s[i].push_back(run_s(world, probes[i], Clock::wall, real));
      probes[i].seconds = quantile(samples_s[i], 0.5);
    }
  }
  return probes;
}

double memory_bandwidth_for(std::span<const ProgramTime> times, const Platform::Node& node) {
  const Platform memory_alone{.topology = parse_topology("complete"), .node = node};
  double most_excess = 1;
  for (const ProgramTime& probe : times) {
    if (probe.ranks == node.cores)
      most_excess =
          std::max(most_excess, emulated_s(probe, memory_alone, INFINITY) / probe.seconds);
  }
  return node.memory_bytes_per_s * most_excess;
}

std::map<std::string, std::vector<Rate>> fit_speeds(std::span<const ProgramTime> times,
                                                    const Platform& platform) {
  std::map<std::string, std::vector<Rate>> rates;
  for (const ProgramTime& probe : times) {
    if (const std::optional<double> speed = speed_for(probe, platform))
      rates[probe.program].push_back(
          {static_cast<double>(probe.size) / probe.ranks, probe.ranks, *speed});
  }
  for (auto& program : rates) std::ranges::sort(program.second, {}, &Rate::size);
  return rates;
}

}  // namespace gridcube::calibration
