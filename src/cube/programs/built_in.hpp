#pragma once

#include "gridcube/cube/benchmark.hpp"
#include "runtime/mpi_benchmark.hpp"

namespace gridcube::cube {

Benchmark pi_benchmark();
Benchmark sort_benchmark();
Benchmark stencil_benchmark();
Benchmark amdahl_benchmark();
Benchmark exchange_benchmark();
Benchmark traffic_benchmark();
Benchmark mpi_benchmark(MpiBenchmark call);

// It is one of ours, and is meant to compute nothing.
bool only_communicates(std::string_view program);

std::optional<MpiBenchmark> mpi_call_of(std::string_view program);
// Its collective and sizes, if it is one.
std::optional<network::CollectiveCall> collective_of(MpiBenchmark call, std::int64_t bytes);

}  // namespace gridcube::cube
