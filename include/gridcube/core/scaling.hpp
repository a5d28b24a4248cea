#pragma once

#include <optional>

#include "gridcube/core/text.hpp"

namespace gridcube {

// `strong` or `weak`.
inline bool parse_is_weak(std::string_view text) {
  return choose(text, std::to_array<std::string_view>({"strong", "weak"})) == 1;
}

struct TimedRun {
  double processes = 1;
  double time_s = 0;
  // The mean of the nodes' speeds where those were drawn by chance, and otherwise 1.
  double drawn_speed = 1;
};

struct Scaling {
  double baseline_processes = 1;
  // At the mean speed of the run's own nodes, and not at that of the baseline's lucky draw.
  double baseline_s = 0;
  // Under weak scaling this is Gustafson's scaled speedup.
  double speedup = 0;
  double efficiency = 0;
  // The serial fraction that would explain a strong speedup by Amdahl's law.
  std::optional<double> karp_flatt;
};

inline Scaling scaling_of(const TimedRun& run, const TimedRun& baseline, bool weak) {
  const double baseline_s = baseline.time_s * (baseline.drawn_speed / run.drawn_speed);
  const double p = run.processes / baseline.processes;
  const double ratio = baseline_s / run.time_s;
  if (weak) return {baseline.processes, baseline_s, p * ratio, ratio};
  Scaling scaling{baseline.processes, baseline_s, ratio, ratio / p};
  if (p != 1) scaling.karp_flatt = (1 / ratio - 1 / p) / (1 - 1 / p);
  return scaling;
}

}  // namespace gridcube
