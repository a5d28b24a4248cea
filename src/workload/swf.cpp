#include <algorithm>
#include <array>
#include <charconv>
#include <unordered_map>
#include <unordered_set>

#include "core/line_reader.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "workload/trace_formats.hpp"

namespace gridcube {
namespace {

// Positions on a line, from 0.
struct Swf {
  enum Field {
    id,
    submit,
    wait,
    run,
    allocated,
    requested = 7,
    limit,
    status = 10,
    user,
    site = 15,
    preceding,
    fields_in_line = 18
  };
};

using SwfFields = std::array<std::string_view, Swf::fields_in_line>;

SwfFields split_swf(std::string_view line) {
  const auto separates = [](char letter) { return letter == ' ' || letter == '\t'; };
  SwfFields fields;
  std::size_t found = 0;
  for (const auto* begin = line.begin(); begin != line.end(); ++found) {
    const auto* end = std::find_if(begin, line.end(), separates);
    if (found < fields.size()) fields[found] = {begin, end};
    begin = std::find_if_not(end, line.end(), separates);
  }
  if (found != fields.size()) {
    throw bad_input(
        "a job needs 18 numbers with blanks between them, but this line has {}.\n"
        "Write -1 for an unknown value, and start a comment with `;`.",
        found);
  }
  return fields;
}

// Its `submit` is `never` if that is unknown.
Job parse_job(const SwfFields& fields) {
  const auto whole = [&](Swf::Field field) { return parse_whole(fields[field], -1, INT64_MAX); };
  const auto name = [&](Swf::Field field) {
    return whole(field) < 0 ? "" : std::string(fields[field]);
  };
  const auto time = [&](Swf::Field field) {
    const double seconds = parse_number(fields[field]);
    return seconds < 0 ? std::nullopt : std::optional{from_seconds(seconds)};
  };
  return {name(Swf::id),
          time(Swf::submit).value_or(never),
          time(Swf::run).value_or(Duration{}),
          time(Swf::limit),
          time(Swf::wait),
          whole(Swf::allocated),
          whole(Swf::requested),
          name(Swf::user),
          name(Swf::site)};
}

// The whole number that the text begins with, or -1.
std::int64_t leading_number(std::string_view text) {
  std::int64_t number = -1;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

// A job that was swapped out has a line for each of its runs, with the status 2, and 3 or 4 for the
// last. It may have a line for the whole job as well.
class PartialRuns {
 public:
  static bool has_one(const SwfFields& fields) {
    const std::int64_t status = leading_number(fields[Swf::status]);
    return status >= 2 && status <= 4 && leading_number(fields[Swf::id]) >= 0;
  }

  void add(Job part) {
    const auto [entry, is_first] = positions_.try_emplace(part.id, jobs_.size());
    if (is_first) {
      admit_jobs(std::ssize(jobs_) + 1);
      jobs_.push_back({std::move(part)});
      return;
    }
    auto& [job, parts] = jobs_[entry->second];
    ++parts;
    job.submit = std::min(job.submit, part.submit);
    job.run = from_seconds(to_seconds(job.run + part.run));
    job.processors = std::max(job.processors, part.processors);
    job.width = std::max(job.width, part.width);
  }

  // Adds each job that has no line of its own, as the sum of its parts.
  void add_jobs_to(Trace& trace, std::int64_t limit) {
    if (jobs_.empty()) return;
    std::unordered_set<std::string> whole;
    for (const Job& job : trace.jobs) {
      if (positions_.contains(job.id)) whole.insert(job.id);
    }
    std::int64_t repeated = 0;
    std::int64_t joined = 0;
    for (auto& [job, parts] : jobs_) {
      const bool has_own_line = whole.contains(job.id);
      (has_own_line ? repeated : joined) += parts;
      if (!has_own_line) add_if_usable(trace, std::move(job));
    }
    note_count(trace.notes, "partial runs ignored, since their job has a line of its own",
               repeated);
    note_count(trace.notes, "partial runs added up to whole jobs", joined);
    if (joined > 0) std::ranges::stable_sort(trace.jobs, {}, &Job::submit);
    if (std::ssize(trace.jobs) > limit) trace.jobs.resize(limit);
  }

 private:
  struct Sum {
    Job job;
    std::int64_t parts = 1;
  };

  std::vector<Sum> jobs_;
  std::unordered_map<std::string, std::size_t> positions_;
};

// Widths count processors, so `MaxProcs` is the machine's size wherever it is given.
void read_swf_comment(Trace& trace, std::string_view line) {
  const std::vector<std::string_view> parts = split(line.substr(1), ':');
  const std::string key = lower_case(parts.front());
  if (key != "maxprocs" && (key != "maxnodes" || trace.nodes > 0)) return;
  const std::int64_t size = leading_number(parts.back());
  if (size > 0) trace.nodes = size;
}

}  // namespace

Trace read_swf(const std::filesystem::path& file, std::int64_t limit) {
  LineReader lines(file);
  Trace trace;
  PartialRuns partial_runs;
  std::int64_t dependent = 0;
  bool has_begun = false;
  while (std::ssize(trace.jobs) < limit) {
    const auto next = lines.next();
    if (!next) break;
    const std::string_view line = trim(*next);
    if (line.starts_with(';')) read_swf_comment(trace, line);
    if (line.empty() || line[0] == ';' || line[0] == '#') continue;
    if (!has_begun && std::isalpha(static_cast<unsigned char>(line[0])) != 0) continue;  // a title
    has_begun = true;
    try {
      const SwfFields fields = split_swf(line);
      if (leading_number(fields[Swf::preceding]) > 0) ++dependent;
      if (PartialRuns::has_one(fields)) {
        partial_runs.add(parse_job(fields));
      } else {
        add_if_usable(trace, parse_job(fields));
      }
    } catch (const Error& error) {
      throw error.at(lines.place());
    }
  }
  partial_runs.add_jobs_to(trace, limit);
  note_count(trace.notes, "jobs whose preceding job and think time are ignored", dependent);
  trace.checksum = lines.checksum();
  return trace;
}

}  // namespace gridcube
