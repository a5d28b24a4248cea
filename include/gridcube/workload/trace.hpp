#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gridcube/core/settings.hpp"
#include "gridcube/core/time.hpp"

namespace gridcube {

// How many jobs were left out, by reason.
using Skipped = std::map<std::string, std::int64_t>;
std::int64_t count(const Skipped& skipped);
std::string describe(const Skipped& skipped);
void refuse_if_empty(std::string_view source, std::size_t jobs, const Skipped& skipped);

inline constexpr std::int64_t unlimited = INT64_MAX;

// The least that one policy's run takes.
inline constexpr double bytes_a_task = 190;

// These throw if that many are past the limit, or could not be run in this process's memory.
void admit_tasks(std::int64_t count);
void admit_jobs(std::int64_t count);

// A job from a machine's log. An empty user or site is unknown.
struct Job {
  std::string id;
  Time submit{};
  Duration run{};
  std::optional<Duration> limit;
  // On the real machine.
  std::optional<Duration> wait;
  // What it got and what it asked for. Each stands in for the other where the log lacks one.
  std::int64_t processors = 0;
  std::int64_t width = 0;
  std::string user;
  std::string site;
};

struct Trace {
  std::vector<Job> jobs;
  Skipped skipped;
  // The machine's size by the trace's own word, or 0.
  std::int64_t nodes = 0;
  std::optional<std::uint32_t> checksum;
};

inline constexpr Parameter trace_columns{
    "columns", "workload.columns", "",
    "sacct: the fields of a dump without a header, as given to --format", Parameter::Form::single};
inline constexpr Parameter trace_unit{"unit", "workload.unit", "nodes",
                                      "sacct: whether a job's width is in nodes or cpus"};
inline constexpr Parameter trace_partition{
    "partition", "workload.partition", "",
    "sacct: the partition to take, several joined by +, or all"};

// For Slurm's accounting dumps.
struct TraceOptions {
  std::string columns;
  bool counts_cpus = false;
  std::string partitions;
};

TraceOptions read_trace_options(const Settings& settings);

// Whether the file is in one of the formats below, by its name or else its first lines.
bool is_trace(const std::filesystem::path& file);

// The first `limit` usable jobs of SWF, `sacct --parsable2` output or Batsim JSON, plain or
// gzipped.
Trace read_trace(const std::filesystem::path& file, const TraceOptions& options = {},
                 std::int64_t limit = unlimited);

// Stretches the `submit` times to start at 0 and span that long.
template <class Jobs>
void rescale_arrivals(Jobs& jobs, double span_s) {
  Time first = never;
  Time last{};
  for (const auto& job : jobs)
    std::tie(first, last) = std::pair{std::min(first, job.submit), std::max(last, job.submit)};
  if (first == last) {
    throw bad_input(
        "everything arrives at once, so there are no arrivals to rescale to a load.\nLeave out "
        "--load, or spread the arrivals.");
  }
  const double stretch = span_s / to_seconds(last - first);
  for (auto& job : jobs) job.submit = from_seconds(to_seconds(job.submit - first) * stretch);
}

}  // namespace gridcube
