#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "gridcube/runtime/world.hpp"

namespace gridcube {

enum class MpiBenchmark {
  pingpong,
  sendrecv,
  barrier,
  bcast,
  reduce,
  allreduce,
  allgather,
  alltoall
};
inline constexpr auto mpi_benchmark_names = std::to_array<std::string_view>(
    {"pingpong", "sendrecv", "barrier", "bcast", "reduce", "allreduce", "allgather", "alltoall"});

struct MpiTiming {
  // The slowest rank's mean for one call, or half a round trip of pingpong.
  Duration call{};
  // The same for each of a few batches of those calls.
  std::vector<Duration> batches;
  std::int64_t calls = 0;
  // Real time taken.
  Duration wall{};
};

// Collective; whole only on rank 0. Times the real library's own call on the first `ranks` ranks,
// while the others sleep. `bytes` means what it does in the Intel MPI Benchmarks. Pingpong is
// between the first rank and the last of them. With no `calls` it makes as many as take
// about `span`.
MpiTiming time_mpi_benchmark(World& world, MpiBenchmark benchmark, int ranks, std::int64_t bytes,
                             std::optional<std::int64_t> calls,
                             Duration span = std::chrono::milliseconds{100});

// Collective; whole only on rank 0. About the largest message that rank 0 can send to the last of
// the first `ranks` ranks before that receives it.
std::int64_t measure_eager_limit(World& world, int ranks);

}  // namespace gridcube
