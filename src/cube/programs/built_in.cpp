#include "cube/programs/built_in.hpp"

namespace gridcube::cube {

Registry<Benchmark>& programs() {
  static Registry<Benchmark> registry{
      {"pi", pi_benchmark()},
      {"sort", sort_benchmark()},
      {"stencil", stencil_benchmark()},
      {"amdahl", amdahl_benchmark()},
      {"exchange", exchange_benchmark()},
      {"traffic", traffic_benchmark()},
  };
  return registry;
}

}  // namespace gridcube::cube
