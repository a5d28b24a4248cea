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

// What a reader left out of a file, or did not take as it was written, one phrase each.
using Notes = std::vector<std::string>;
std::string describe(const Notes& notes);
// Adds `what: count`, unless the count is 0.
void note_count(Notes& notes, std::string_view what, std::int64_t count);

inline constexpr std::int64_t unlimited = INT64_MAX;

// The least that one policy's run takes.
inline constexpr double bytes_a_task = 190;

// These throw if that many are past the limit, or could not be run in this process's memory.
void admit_tasks(std::int64_t count);
void admit_jobs(std::int64_t count);

// Work that a trace gives in floating-point operations, whose time depends on the machine.
struct Computation {
  double total = 0;
  // What the job waits for: the busiest node's share of each phase.
  double critical = 0;
};

// A job from a machine's log. An empty user or site is unknown.
struct Job {
  std::string id;
  // When it joined the queue, which for Slurm is when it became eligible.
  Time submit{};
  // Without the time of its `computation`.
  Duration run{};
  std::optional<Duration> limit;
  // On the real machine.
  std::optional<Duration> wait;
  // What it got and what it asked for. Each stands in for the other where the log lacks one.
  std::int64_t processors = 0;
  std::int64_t width = 0;
  std::string user;
  std::string site;
  // On the real machine, if Slurm recorded that it ran from then without a break.
  Time start = never;
  Computation computation;
};

struct Trace {
  std::vector<Job> jobs;
  Skipped skipped;
  // The machine's size by the trace's own word, or 0.
  std::int64_t nodes = 0;
  std::optional<std::uint32_t> checksum;
  Notes notes;
  // Before this the trace has only the jobs that lasted until then, so load is counted from here.
  Time complete_from{};
};

inline constexpr Parameter trace_columns{
    "columns", "workload.columns", "",
    "sacct: the fields of a dump without a header, as given to --format", Parameter::Form::single};
inline constexpr Parameter trace_unit{"unit", "workload.unit", "nodes",
                                      "sacct: whether a job's width is in whole nodes or cpus"};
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

// The first `limit` usable jobs of SWF, sacct's output or Batsim JSON, plain or gzipped.
Trace read_trace(const std::filesystem::path& file, const TraceOptions& options = {},
                 std::int64_t limit = unlimited);

// Stretches the `submit` times from `from` on to span that long, and moves the first of all to 0.
// Returns where the stretched ones now begin.
template <class Jobs>
Time rescale_arrivals(Jobs& jobs, double span_s, Time from = {}) {
  Time first = never;
  Time last{};
  for (const auto& job : jobs)
    std::tie(first, last) = std::pair{std::min(first, job.submit), std::max(last, job.submit)};
  from = std::max(from, first);
  if (from >= last) {
    throw bad_input(
        "everything arrives at once, so there are no arrivals to rescale to a load.\nLeave out "
        "--load, or spread the arrivals.");
  }
  const double stretch = span_s / to_seconds(last - from);
  for (auto& job : jobs) {
    const Time unstretched = std::min(job.submit, from);
    job.submit = unstretched - first + from_seconds(to_seconds(job.submit - unstretched) * stretch);
  }
  return from - first;
}

}  // namespace gridcube
