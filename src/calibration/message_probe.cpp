#include "calibration/message_probe.hpp"

#include <algorithm>

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/statistics.hpp"
#include "runtime/mpi_benchmark.hpp"

namespace gridcube::calibration {
namespace {

constexpr std::int64_t least_bytes = 8;
constexpr std::int64_t most_bytes = 4 << 20;
constexpr std::int64_t most_buffer_bytes = 64 << 20;
// Seconds apart, so that a spell in which another program takes a core does not spoil them all.
constexpr int passes = 3;

// One point, and what it costs to measure it.
struct Probe {
  Measurement measured;
  Duration cost{};
  std::vector<double> samples_s;
};

std::vector<Probe> smallest_probes(int nodes, int cores) {
  using enum Call;
  std::vector<Probe> probes;
  for (int used = cores > 1 ? 1 : 2; used <= nodes; ++used) {
    probes.push_back({{{pingpong, 2, used == 1 ? 2 : 1, least_bytes}}});
    for (const Call call : {sendrecv, barrier, bcast, reduce, allreduce, allgather, alltoall})
      probes.push_back({{{call, used * cores, cores, call == barrier ? 0 : least_bytes}}});
  }
  return probes;
}

bool has_larger_size(const Point& point) {
  const bool has_blocks = point.call == Call::allgather || point.call == Call::alltoall;
  return point.call != Call::barrier && point.bytes < most_bytes &&
         (!has_blocks || 2 * point.bytes * point.ranks <= most_buffer_bytes);
}

class Prober {
 public:
  Prober(World& world, int cores, Duration budget)
      : world_(world), cores_(cores), deadline_(real_now() + budget), each_(budget / 2000) {}

  Duration time_left() const { return world_.broadcast(deadline_ - real_now()); }

  void measure(Probe& probe) const {
    const Point& point = probe.measured.point;
    const Duration started = real_now();
    // A ping-pong is between the first and the last of the ranks that it is given.
    const MpiTiming timing = time_mpi_benchmark(world_, static_cast<MpiBenchmark>(point.call),
                                                point.nodes() * cores_, point.bytes, {}, each_);
    // Neither the mean nor the least: over TCP a race makes some large exchanges take twice as
    // long, and after a stall a shaped link lets some through at once.
    for (const Duration call : timing.batches)
      probe.samples_s.push_back(to_seconds(std::max(call, Duration{1})));
    if (world_.is_root()) probe.measured.seconds = quantile(probe.samples_s, 0.5);
    probe.cost = world_.broadcast(real_now() - started);
  }

 private:
  World& world_;
  int cores_;
  Duration deadline_;
  Duration each_;
};

}  // namespace

Measurements time_messages(World& world, int nodes, int cores, Duration budget) {
  const Prober prober(world, cores, budget);
  Measurements measurements{.source = "the MPI library's own calls"};
  std::vector<Probe> probes;
  std::optional<std::int64_t> cut_at_bytes;
  for (std::vector<Probe> front = smallest_probes(nodes, cores); !front.empty();) {
    for (Probe& probe : front) prober.measure(probe);
    probes.insert(probes.end(), front.begin(), front.end());
    std::erase_if(front, [](const Probe& probe) { return !has_larger_size(probe.measured.point); });

    // Twice the size may take twice as long, and half of the time is kept for the later passes.
    const Duration share = prober.time_left() / 4 / std::max<std::int64_t>(std::ssize(front), 1);
    std::erase_if(front, [&](const Probe& probe) {
      if (probe.cost > share && !cut_at_bytes) cut_at_bytes = probe.measured.point.bytes;
      return probe.cost > share;
    });
    for (Probe& probe : front) {
      probe.measured.point.bytes *= 2;
      probe.samples_s.clear();
    }
  }
  for (int pass = 1; pass < passes; ++pass) {
    for (Probe& probe : probes) {
      if (probe.cost < prober.time_left()) prober.measure(probe);
    }
  }

  for (const Probe& probe : probes) measurements.times.push_back(probe.measured);
  std::ranges::sort(measurements.times, {}, &Measurement::point);
  if (cut_at_bytes)
    measurements.notes.push_back(
        fmt::format("To keep to the budget, some calls were timed only up to {}.",
                    format_bytes(static_cast<double>(*cut_at_bytes))));
  return measurements;
}

}  // namespace gridcube::calibration
