#pragma once

#include "gridcube/cube/benchmark.hpp"

namespace gridcube::cube {

Benchmark pi_benchmark();
Benchmark sort_benchmark();
Benchmark stencil_benchmark();
Benchmark amdahl_benchmark();
Benchmark exchange_benchmark();
Benchmark traffic_benchmark();

}  // namespace gridcube::cube
