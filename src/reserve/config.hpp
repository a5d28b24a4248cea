#pragma once

#include "gridcube/runtime/engine.hpp"
#include "reserve/demand_list.hpp"

namespace gridcube::reserve {

// The share of a trace's jobs that ask for reservations, and what they ask.
struct Reserving {
  double share = 0;
  Duration notice{};
  double flexibility = 1;
};

// One schedule.
struct Config {
  DemandSource source;
  // Its size comes from the source.
  Facility facility;
  Reserving reserving;
  Clock clock = Clock::virtual_time;
  // Without one, a scale that keeps real delays small.
  std::optional<double> time_scale;
};

struct ScheduleFigures {
  double sum_wait_s = 0;
  double max_wait_s = 0;
  // Each is over the jobs of its kind that started, if any did.
  std::optional<double> mean_wait_s;
  std::optional<double> mean_bounded_slowdown;
  std::optional<double> best_effort_mean_wait_s;
  std::optional<double> reserved_mean_wait_s;
  std::optional<double> rejected_mean_wait_s;
  double makespan_s = 0;
  double utilization = 0;
};

ScheduleFigures figures_of(const DemandList& list, std::span<const Fate> fates);

// Whole only on rank 0.
struct Result {
  DemandList list;
  // By demand.
  std::vector<Fate> fates;
  // The same jobs without reservations, emulated, if a share of them reserves.
  std::optional<ScheduleFigures> unreserved;
  // Real time taken.
  Duration wall{};
  // These two are of the wall clock.
  std::optional<double> time_scale;
  std::optional<double> mean_start_delay_s;
};

// Collective.
Result run(World& world, const Config& config);

Run to_run(const World& world, const Config& config, const Result& result);

}  // namespace gridcube::reserve
