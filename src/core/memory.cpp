#include "gridcube/core/memory.hpp"

#include <malloc.h>
#include <sys/resource.h>

#include <atomic>
#include <cmath>
#include <fstream>

#include "core/control_group.hpp"
#include "gridcube/core/error.hpp"
#include "gridcube/core/quantity.hpp"

namespace gridcube {
namespace {

// From a line like `MemAvailable: 123 kB`.
double reported_bytes(const char* file, std::string_view key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(key)) return 1024 * std::stod(line.substr(key.size()));
  }
  return INFINITY;
}

// What it holds now counts as room, since a run reuses what the one before has freed.
double room_of_process(int sharers) {
  const double held = reported_bytes("/proc/self/status", "VmRSS:");
  double room = held + (reported_bytes("/proc/meminfo", "MemAvailable:") +
                        reported_bytes("/proc/meminfo", "SwapFree:")) /
                           sharers;
  for (const std::filesystem::path& group : control_groups("memory")) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
      if (double limit = 0; std::ifstream(group / file) >> limit)
        room = std::min(room, limit / sharers);
    }
  }
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      room = std::min(room, static_cast<double>(limit.rlim_cur));
  }
  return room;
}

}  // namespace

void require_memory(double bytes, std::int64_t count, std::string_view noun, int sharers) {
  static std::atomic<double> known_to_fit = 32e6;
  if (bytes * sharers <= known_to_fit) return;
  const double room = room_of_process(sharers);
  if (bytes > room) {
    throw run_failed(
        "{} {} need at least {} of memory here, but there is room for {}.\n"
        "Use a smaller run, or more memory; Slurm gives it with --mem.",
        count, noun, format_bytes(bytes * sharers), format_bytes(room * sharers));
  }
  known_to_fit = std::min(room, 2 * bytes);
}

void keep_heap_warm() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  mallopt(M_ARENA_MAX, 1);
}

}  // namespace gridcube
