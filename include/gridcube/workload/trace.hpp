#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "gridcube/workload/workload.hpp"

namespace gridcube {

// A job from a machine's log. A negative user or site is unknown.
struct Job {
  std::int64_t id = 0;
  Time submit{};
  Duration run{};
  std::int64_t processors = 0;
  std::int64_t user = -1;
  std::int64_t site = -1;
};

struct Trace {
  std::vector<Job> jobs;
  Skipped skipped;
  std::uint32_t checksum = 0;
};

// The first `limit` usable jobs of a file in the Standard Workload Format, plain or gzipped.
Trace read_swf(const std::filesystem::path& file, std::int64_t limit = limits::tasks);

}  // namespace gridcube
