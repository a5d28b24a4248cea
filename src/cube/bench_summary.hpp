#pragma once

#include "cube/bench_setup.hpp"

namespace gridcube::cube {

// The repeats of one config. Whole only on rank 0.
struct Measurement {
  void add(Result result);
  TimedRun timed() const;

  Config config;
  Numbers samples_s;
  Duration wall{};
  Result last;
};

Run to_run(const World& world, const BenchSetup& setup, const Measurement& measurement,
           const std::optional<TimedRun>& baseline);

}  // namespace gridcube::cube
