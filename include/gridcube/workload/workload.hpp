#pragma once

#include <cstdint>
#include <filesystem>

#include <optional>
#include <string>
#include <vector>

#include "gridcube/core/distribution.hpp"
#include "gridcube/core/time.hpp"
#include "gridcube/workload/trace.hpp"

namespace gridcube {

// The home of a task that enters at the root.
inline constexpr std::int32_t no_home = -1;

struct TaskSpec {
  Time submit{};
  double instructions = 0;
  std::int64_t bytes = 0;
  std::int32_t priority = 0;
  std::int32_t home = no_home;
};

struct Workload {
  // In input order.
  std::vector<TaskSpec> tasks;
  // The input's own name for each task. Empty if it has none: tasks then count from 0.
  std::vector<std::string> ids;
  Skipped skipped;
  // CRC-32 of the text that was read, if any.
  std::optional<std::uint32_t> checksum;
  Notes notes;
};

// The grid, as far as a workload depends on it.
struct Capacity {
  std::int32_t pes = 1;
  double total_speed = 1;
};

struct Arrivals {
  enum class Kind { batch, poisson, bursty };
  Kind kind = Kind::batch;
  // Mean tasks in a burst.
  double burst = 50;
};

struct Homes {
  enum class Kind { even, skewed, one, root, site, user };
  Kind kind = Kind::even;
  // Zipf's exponent.
  double skew = 1;
};

Arrivals parse_arrivals(std::string_view text);
Homes parse_homes(std::string_view text);

// Where tasks come from. The file, if there is one, gives their count, sizes and arrivals.
struct WorkloadSource {
  std::optional<std::filesystem::path> file;
  TraceOptions trace;
  std::int64_t limit = unlimited;

  std::int64_t tasks = 0;
  Distribution instructions;
  Arrivals arrivals;

  // For tasks whose source gives no size.
  Distribution bytes;
  // Overrides the source's own homes.
  std::optional<Homes> homes;
  // Arrivals are stretched to offer this share of the grid's total speed.
  std::optional<double> load;
};

Workload make_workload(const WorkloadSource& source, Capacity capacity, std::uint64_t seed);

}  // namespace gridcube
