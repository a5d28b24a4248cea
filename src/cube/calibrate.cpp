#include "gridcube/core/statistics.hpp"
#include "gridcube/cube/bench.hpp"
#include "gridcube/cube/benchmark.hpp"
#include "gridcube/cube/calibration.hpp"
#include "gridcube/cube/machine.hpp"
#include "gridcube/platform/built_in_topologies.hpp"
#include "gridcube/runtime/memory.hpp"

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

// The speed at which the virtual clock gives the quickest measured time, which other programs
// disturbed least. On rank 0 only.
std::optional<Rate> measure_rate(World& world, Link link, const std::string& program,
                                 std::int64_t size, int nodes) {
  Numbers times_s;
  const RunSink note_time = [&](const Run& run) {
    times_s.push_back(run.summary.number("time_min_s"));
  };
  Settings options;
  options.set(parameter::program, program)
      .set(parameter::size, std::to_string(size))
      .set(parameter::nodes, std::to_string(nodes));
  bench(world, options, note_time);
  // Infinite speed leaves the time for messages, and the default adds that for the operations.
  constexpr double usual_speed = 1e9;
  options.set(clock_parameter, "virtual")
      .set(parameter::speed, fmt::format("1e30,{}", usual_speed))
      .set(parameter::latency, fmt::to_string(to_seconds(link.latency)))
      .set(parameter::bandwidth, fmt::to_string(link.bytes_per_s));
  bench(world, options, note_time);
  if (times_s.empty() || std::min(times_s[0], times_s[2]) <= times_s[1]) return std::nullopt;
  return Rate{static_cast<double>(size) / nodes, nodes,
              usual_speed * (times_s[2] - times_s[1]) / (times_s[0] - times_s[1])};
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
  for (const auto& [name, benchmark] : programs().entries()) {
    for (const int nodes : {1, world.size()}) {
      const std::int64_t usual = benchmark.default_size;
      for (std::int64_t size = std::max<std::int64_t>(usual / 64, nodes); size <= 4 * usual;
           size *= 2) {
        if (const auto rate = measure_rate(world, calibration.link, name, size, nodes))
          calibration.rates[name].push_back(*rate);
      }
    }
  }
  return calibration;
}

}  // namespace gridcube::cube
