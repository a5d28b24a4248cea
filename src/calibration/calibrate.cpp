#include "calibration/calibrate.hpp"

#include "calibration/memory_probe.hpp"
#include "calibration/message_probe.hpp"
#include "calibration/program_speeds.hpp"
#include "gridcube/core/memory.hpp"
#include "network/library.hpp"
#include "runtime/mpi_benchmark.hpp"

namespace gridcube::calibration {
namespace {

int ranks_on_each_host(const Allocation& allocation) {
  if (allocation.ranks() < 2 || allocation.crowding(allocation.ranks()) > 1) {
    throw bad_input(
        "calibration needs two ranks or more, each with a core of its own.\n"
        "Use `mpirun -n 2 gridcube calibrate`, or give a benchmark's output with --from.");
  }
  const int hosts = static_cast<int>(allocation.hosts().size());
  const int each = allocation.ranks() / hosts;
  for (int rank = 0; rank < allocation.ranks(); ++rank) {
    if (allocation.host_of(rank) == rank / each) continue;
    throw bad_input(
        "calibration needs equally many ranks on each host, in order, but rank {} is on {}.\n"
        "Use `mpirun --map-by ppr:N:node`, or `srun --ntasks-per-node=N --distribution=block`.",
        rank, allocation.site(rank).host);
  }
  return each;
}

}  // namespace

Calibration calibrate_here(World& world, Platform known, Duration budget) {
  const Duration deadline = real_now() + budget;
  const int cores = ranks_on_each_host(world.allocation());
  const int nodes = std::min(world.size() / cores, 2);
  keep_heap_warm();
  known.node = measure_memory(world, cores);
  if (!known.mpi.eager_bytes) known.mpi.eager_bytes = measure_eager_limit(world, nodes * cores);
  if (known.mpi.library.empty())
    known.mpi.library = network::library_of_version(world.mpi_library()).value_or("");
  const std::vector<ProgramTime> programs = time_programs(world, cores, budget / 3);
  Measurements measurements = time_messages(world, nodes, cores, budget / 3);
  if (!world.is_root()) return {};

  known.node.memory_bytes_per_s = memory_bandwidth_for(programs, known.node);
  // Fitting the speeds runs each program again.
  const Duration left = deadline - real_now() - budget / 8;
  Calibration calibration = fit_machine(std::move(measurements), known, std::max(left, budget / 8));
  calibration.platform.rates = fit_speeds(programs, calibration.platform);
  return calibration;
}

}  // namespace gridcube::calibration
