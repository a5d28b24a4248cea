#pragma once

#include "gridcube/cube/benchmark.hpp"

namespace gridcube::cube {

Benchmark pi_benchmark();
Benchmark sort_benchmark();

}  // namespace gridcube::cube
