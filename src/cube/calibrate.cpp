#include <algorithm>
#include <cmath>

#include "cube/bench_setup.hpp"
#include "gridcube/core/memory.hpp"
#include "gridcube/core/statistics.hpp"
#include "gridcube/cube/calibration.hpp"
#include "gridcube/platform/built_in_topologies.hpp"
#include "runtime/mpi_benchmark.hpp"

namespace gridcube::cube {
namespace {

// The median, through the same routers and copies as a program's messages. On rank 0 only.
double one_way_s(World& world, std::size_t bytes, int round_trips) {
  Numbers samples_s{0};
  execute(world, Hypercube(2), {Clock::wall}, [&](Node& node) -> Program {
    std::vector<std::byte> data(bytes);
    for (int trip = 0; trip < round_trips; ++trip) {
      const Time start = node.now();
      if (node.id() == host) node.send(1, data);
      data = co_await node.recv<std::vector<std::byte>>();
      if (node.id() != host) node.send(host, data);
      samples_s.push_back(to_seconds(node.now() - start) / 2);
    }
  });
  return quantile(samples_s, 0.5);
}

Link measure_link(World& world) {
  constexpr std::size_t large = 4 << 20;
  const double latency_s = one_way_s(world, 8, 2000);
  return {from_seconds(latency_s), large / one_way_s(world, large, 100)};
}

// One program at one size and node count. Its figures are on rank 0 only.
struct Probe {
  std::string program;
  std::int64_t size = 0;
  int nodes = 1;
  double quickest_s = INFINITY;

  double time_s(World& world, Clock clock, Platform platform = {}) const {
    const auto entry = programs().find(program);
    Problem problem = default_problem(entry.thing);
    problem.nodes = nodes;
    problem.size = size;
    platform.topology = parse_topology(topology_parameter.fallback);
    return run(world, {entry, problem, platform, clock}).time_s;
  }

  void measure(World& world) {
    // The first is a warm-up.
    time_s(world, Clock::wall);
    quickest_s = std::min(quickest_s, time_s(world, Clock::wall));
  }

  // The speed at which the virtual clock gives the measured time.
  std::optional<Rate> fit(World& world, Link link) const {
    const auto emulated_s = [&](double speed) {
      return time_s(world, Clock::virtual_time,
                    {.speed = {Distribution::Shape::constant, speed}, .link = link});
    };
    // Infinite speed leaves the time for messages, and a finite one adds that for the operations.
    constexpr double finite = 1e9;
    const double messages_s = emulated_s(INFINITY);
    const double operations_s = emulated_s(finite) - messages_s;
    if (!world.is_root() || quickest_s <= messages_s || operations_s <= 0) return std::nullopt;
    return Rate{static_cast<double>(size) / nodes, nodes,
                finite * operations_s / (quickest_s - messages_s)};
  }
};

std::vector<Probe> plan_probes(int ranks) {
  std::vector<Probe> probes;
  for (const auto& [name, benchmark] : programs().entries()) {
    for (const int nodes : {1, ranks}) {
      const std::int64_t usual = benchmark.default_size;
      for (std::int64_t size = std::max<std::int64_t>(usual / 64, nodes); size <= 4 * usual;
           size *= 2)
        probes.push_back({name, size, nodes});
    }
  }
  return probes;
}

}  // namespace

double speed_at(std::vector<Rate> rates, double size, std::int64_t nodes) {
  const auto unlike = [&](const Rate& rate) { return (rate.nodes == 1) != (nodes == 1); };
  if (!std::ranges::all_of(rates, unlike)) std::erase_if(rates, unlike);
  const auto above = std::ranges::lower_bound(rates, size, {}, &Rate::size);
  if (above == rates.begin()) return above->operations_per_s;
  const Rate& below = above[-1];
  if (above == rates.end()) return below.operations_per_s;
  return std::lerp(below.operations_per_s, above->operations_per_s,
                   std::log(size / below.size) / std::log(above->size / below.size));
}

Platform calibrate(World& world) {
  if (world.size() < 2 || world.allocation().crowding(world.size()) > 1) {
    throw bad_input(
        "calibration needs two ranks or more, each with a core of its own.\nUse `mpirun -n 2 "
        "gridcube "
        "calibrate`.");
  }
  keep_heap_warm();
  Platform calibration{.link = world.broadcast(measure_link(world))};
  std::vector<Probe> probes = plan_probes(world.size());
  for (int bytes = 8; bytes <= 16 << 20; bytes *= 2)
    calibration.mpi_times.push_back({static_cast<double>(bytes), INFINITY});
  // Seconds apart, so that a spell in which another program takes a core does not spoil them all.
  constexpr int passes = 3;
  for (int pass = 0; pass < passes; ++pass) {
    for (Probe& probe : probes) probe.measure(world);
    for (TimedSize& time : calibration.mpi_times) {
      const MpiTiming timing = time_mpi_benchmark(world, MpiBenchmark::pingpong, 2,
                                                  static_cast<std::int64_t>(time.bytes), {});
      time.seconds = std::min(time.seconds, to_seconds(timing.call));
    }
  }
  for (const Probe& probe : probes) {
    if (const auto rate = probe.fit(world, calibration.link))
      calibration.rates[probe.program].push_back(*rate);
  }
  return calibration;
}

}  // namespace gridcube::cube
