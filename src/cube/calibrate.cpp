#include "gridcube/core/memory.hpp"
#include "gridcube/core/statistics.hpp"
#include "gridcube/cube/bench.hpp"
#include "gridcube/cube/benchmark.hpp"
#include "gridcube/cube/calibration.hpp"
#include "gridcube/cube/machine.hpp"
#include "gridcube/platform/built_in_topologies.hpp"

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

  Numbers times_s(World& world, Settings options) const {
    options.set(parameter::program, program)
        .set(parameter::size, std::to_string(size))
        .set(parameter::nodes, std::to_string(nodes))
        .set(parameter::no_baseline, "true");
    Numbers times;
    bench(world, options,
          [&](const Run& run) { times.push_back(run.summary.number("time_min_s")); });
    return times;
  }

  void measure(World& world) {
    for (const double time_s : times_s(world, Settings{}.set(parameter::repeat, "1")))
      quickest_s = std::min(quickest_s, time_s);
  }

  // The speed at which the virtual clock gives the measured time.
  std::optional<Rate> fit(World& world, Link link) const {
    // Infinite speed leaves the time for messages, and a finite one adds that for the operations.
    constexpr double finite = 1e9;
    const Numbers emulated_s =
        times_s(world, Settings{}
                           .set(clock_parameter, "virtual")
                           .set(parameter::speed, fmt::format("1e30,{}", finite))
                           .set(parameter::latency, fmt::to_string(to_seconds(link.latency)))
                           .set(parameter::bandwidth, fmt::to_string(link.bytes_per_s)));
    if (emulated_s.empty() || std::min(quickest_s, emulated_s[1]) <= emulated_s[0])
      return std::nullopt;
    return Rate{static_cast<double>(size) / nodes, nodes,
                finite * (emulated_s[1] - emulated_s[0]) / (quickest_s - emulated_s[0])};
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

Calibration calibrate(World& world) {
  if (world.size() < 2 || world.allocation().crowding(world.size()) > 1) {
    throw bad_input(
        "calibration needs two ranks or more, each with a core of its own.\nUse `mpirun -n 2 "
        "gridcube "
        "calibrate`.");
  }
  keep_heap_warm();
  Calibration calibration{world.broadcast(measure_link(world))};
  std::vector<Probe> probes = plan_probes(world.size());
  for (int bytes = 8; bytes <= 16 << 20; bytes *= 2)
    calibration.mpi.push_back({static_cast<double>(bytes), INFINITY});
  // Seconds apart, so that a spell in which another program takes a core does not spoil them all.
  constexpr int passes = 3;
  for (int pass = 0; pass < passes; ++pass) {
    for (Probe& probe : probes) probe.measure(world);
    for (TimedSize& time : calibration.mpi)
      time.seconds = std::min(time.seconds, world.plain_one_way_s(static_cast<int>(time.bytes)));
  }
  for (const Probe& probe : probes) {
    if (const auto rate = probe.fit(world, calibration.link))
      calibration.rates[probe.program].push_back(*rate);
  }
  return calibration;
}

}  // namespace gridcube::cube
