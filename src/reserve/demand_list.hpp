#pragma once

#include "gridcube/core/distribution.hpp"
#include "gridcube/reserve/parameters.hpp"
#include "gridcube/reserve/scheduler.hpp"
#include "gridcube/workload/trace.hpp"

namespace gridcube::reserve {

// What a run is asked to schedule.
struct DemandList {
  std::int32_t nodes = 0;
  std::vector<Demand> demands;
  // By demand.
  std::vector<std::string> ids;
  std::vector<std::string> users;
  Skipped skipped;
  // On the real machine, over the jobs for which the trace has one.
  std::optional<double> recorded_mean_wait_s;
  std::optional<std::uint32_t> checksum;
  Notes notes;
  // Utilization is counted from here; see `Trace`.
  Time complete_from{};
};

// The options that say where the jobs come from, read and checked.
struct DemandSource {
  explicit DemandSource(const Settings& point);

  // With neither, jobs are generated.
  std::optional<std::string> trace_file;
  std::optional<std::string> request_file;
  std::optional<std::int64_t> nodes;
  std::optional<double> load;
  TraceOptions trace;
  bool unit_is_given = false;
  std::int64_t limit = unlimited;
  // Of a node, in floating-point operations a second.
  double speed = 0;
  bool speed_is_given = false;
  // Of generated jobs.
  std::int64_t jobs = 0;
  Distribution run_time;
  Distribution width;
  std::uint64_t seed = 1;
};

// A trace's jobs are all best-effort.
DemandList read_demands(const DemandSource& source, std::int32_t default_nodes);

// A table of requests.
DemandList read_requests(const std::filesystem::path& file, std::int32_t nodes);

// Makes a share of the jobs ask for reservations. A larger share keeps those of a smaller one.
void reserve_share(std::span<Demand> demands, double share, Duration notice, double flexibility,
                   std::uint64_t seed);

}  // namespace gridcube::reserve
