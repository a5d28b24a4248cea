#include <fmt/ranges.h>

#include <algorithm>

#include "core/line_reader.hpp"
#include "gridcube/core/memory.hpp"
#include "gridcube/core/text.hpp"
#include "workload/sacct_rows.hpp"
#include "workload/trace_formats.hpp"

namespace gridcube {
namespace {

enum class TraceFormat { none, swf, sacct, batsim };

TraceFormat format_of(const std::filesystem::path& file) {
  const std::string name = lower_case(file.filename().string());
  if (name.find(".swf") != std::string::npos) return TraceFormat::swf;
  if (name.find(".json") != std::string::npos) return TraceFormat::batsim;
  LineReader lines(file);
  constexpr int most_looked_at = 100;
  for (int looked = 0; looked < most_looked_at; ++looked) {
    const auto next = lines.next();
    if (!next) break;
    const std::string line = lower_case(trim(*next));
    if (line.starts_with('{')) return TraceFormat::batsim;
    if (line.find("instructions") != std::string::npos) break;
    if (std::ranges::count(line, '|') >= 2 || sacct::header_separator(line))
      return TraceFormat::sacct;
    const bool numbers =
        line.size() >= 35 && line.find_first_not_of("0123456789.- \t") == std::string::npos;
    if (line.starts_with("; ") || numbers) return TraceFormat::swf;
  }
  return TraceFormat::none;
}

void admit(std::int64_t count, std::string_view noun, double bytes_each) {
  if (count > limits::tasks)
    throw bad_input("there are more than {} {}.\nTake the first ones with --limit.", limits::tasks,
                    noun);
  require_memory(static_cast<double>(count) * bytes_each, count, noun);
}

}  // namespace

void admit_tasks(std::int64_t count) { admit(count, "tasks", bytes_a_task); }
void admit_jobs(std::int64_t count) { admit(count, "jobs", 400); }

std::int64_t count(const Skipped& skipped) {
  std::int64_t jobs = 0;
  for (const auto& reason : skipped) jobs += reason.second;
  return jobs;
}

std::string describe(const Skipped& skipped) {
  std::vector<std::string> parts;
  for (const auto& [reason, jobs] : skipped)
    parts.push_back(fmt::format("{} with {}", jobs, reason));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe(const Notes& notes) { return fmt::format("{}", fmt::join(notes, "; ")); }

void note_count(Notes& notes, std::string_view what, std::int64_t count) {
  if (count > 0) notes.push_back(fmt::format("{}: {}", what, count));
}

void refuse_if_empty(std::string_view source, std::size_t jobs, const Skipped& skipped) {
  if (jobs > 0) return;
  throw bad_input("{} holds no task or job that can run{}.\nGive a workload with at least one.",
                  source, skipped.empty() ? "" : "; skipped: " + describe(skipped));
}

void add_if_usable(Trace& trace, Job job) {
  if (job.processors <= 0) job.processors = job.width;
  if (job.width <= 0) job.width = job.processors;
  if (job.limit <= Duration{}) job.limit.reset();
  if (job.submit == never) {
    ++trace.skipped["no submit time"];
  } else if (job.run <= Duration{} && job.computation.total <= 0) {
    ++trace.skipped["no run time"];
  } else if (job.width <= 0) {
    ++trace.skipped["no processors"];
  } else {
    admit_jobs(std::ssize(trace.jobs) + 1);
    trace.jobs.push_back(std::move(job));
  }
}

TraceOptions read_trace_options(const Settings& settings) {
  const auto is_cpus = [](std::string_view text) {
    return choose(text, std::to_array<std::string_view>({"nodes", "cpus"})) == 1;
  };
  return {settings.text(trace_columns), settings.get(trace_unit, is_cpus),
          settings.text(trace_partition)};
}

void refuse_sacct_options(const std::filesystem::path& file, const TraceOptions& options) {
  if (!options.columns.empty() || !options.partitions.empty() || options.counts_cpus) {
    throw bad_input(
        "--columns, --unit and --partition are for sacct's output, which {} is not.\nLeave them "
        "out.",
        file.string());
  }
}

bool is_trace(const std::filesystem::path& file) { return format_of(file) != TraceFormat::none; }

Trace read_trace(const std::filesystem::path& file, const TraceOptions& options,
                 std::int64_t limit) {
  const TraceFormat format = format_of(file);
  if (format == TraceFormat::sacct) return read_sacct(file, options, limit);
  if (format == TraceFormat::none) {
    throw bad_input(
        "{} holds no job in SWF, `sacct --parsable2` or Batsim's format.\nA fixed-width dump needs "
        "its header. For a table of requests, "
        "use --requests.",
        file.string());
  }
  refuse_sacct_options(file, options);
  return format == TraceFormat::swf ? read_swf(file, limit) : read_batsim(file, limit);
}

}  // namespace gridcube
