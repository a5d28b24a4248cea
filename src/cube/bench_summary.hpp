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
  // On the wall clock it is a further run.
  Execution diagnosed;
  Record what_if;
};

network::Job job_of(const Config& config, const Topology& topology);
// That an MPI benchmark's time is the mean of, or else 1.
double calls_in(const Config& config);

Run to_run(const World& world, const BenchSetup& setup, const Measurement& measurement,
           const std::optional<TimedRun>& baseline);

}  // namespace gridcube::cube
