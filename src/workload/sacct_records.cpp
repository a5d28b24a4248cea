#include "workload/sacct_records.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "gridcube/core/quantity.hpp"

namespace gridcube::sacct {
namespace {

using namespace std::chrono_literals;

enum class Relation { same_run, next_piece, another_run };

// Of two records of one submission, where `later` starts no earlier.
Relation relate(const JobRecord& earlier, const JobRecord& later) {
  if (!earlier.start || !later.start || earlier.start == later.start || !earlier.has_ended)
    return Relation::same_run;
  const Time end = earlier.end.value_or(*earlier.start + earlier.job.run);
  if (*later.start < end) return Relation::same_run;
  const bool goes_on =
      *later.start == end && !earlier.was_interrupted && earlier.job.width == later.job.width;
  return goes_on ? Relation::next_piece : Relation::another_run;
}

void append_piece(JobRecord& record, const JobRecord& piece) {
  record.job.run = from_seconds(to_seconds(record.job.run + piece.job.run));
  if (piece.job.start == never) record.job.start = never;
  record.end = piece.end;
  record.has_ended = piece.has_ended;
  record.was_interrupted = piece.was_interrupted;
}

// A later dump knows more of a job that was waiting or running.
void keep_fuller(JobRecord& kept, JobRecord& other) {
  const bool goes_further = kept.start && other.start > kept.start && other.has_ended;
  const Time end = other.end.value_or(other.start.value_or(Time{}) + other.job.run);
  if (goes_further && end - *kept.start > kept.job.run && (!kept.has_ended || end > kept.end)) {
    // `other` was truncated at the start of its dump.
    kept.job.run = end - *kept.start;
    kept.end = end;
    kept.has_ended = true;
  } else if (std::pair(other.has_ended, other.job.run) > std::pair(kept.has_ended, kept.job.run)) {
    kept = std::move(other);
  }
}

void erase_marked(std::vector<JobRecord>& records, const std::vector<bool>& marked) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < records.size(); ++i) {
    if (marked[i]) continue;
    if (kept != i) records[kept] = std::move(records[i]);
    ++kept;
  }
  records.resize(kept);
}

struct Arrivals {
  Time first = never;
  Time last{};
  double before = 0;
  double after = 0;
  // Before the divide, had jobs come as often as they do after it.
  double expected_before = 0;
};

Arrivals arrivals_around(const Trace& trace, Time divide) {
  Arrivals arrivals;
  for (const Job& job : trace.jobs) {
    arrivals.first = std::min(arrivals.first, job.submit);
    arrivals.last = std::max(arrivals.last, job.submit);
    ++(job.submit < divide ? arrivals.before : arrivals.after);
  }
  if (arrivals.last > divide) {
    arrivals.expected_before =
        arrivals.after * to_seconds(divide - arrivals.first) / to_seconds(arrivals.last - divide);
  }
  return arrivals;
}

// Too few for chance or a quiet weekend to explain.
bool are_missing(const Arrivals& arrivals) {
  return arrivals.after >= 10 && arrivals.expected_before >= 20 + 4 * arrivals.before;
}

// Where no start is known, only a pause of days after the first few submissions shows the old jobs.
Time end_of_opening_pause(const Trace& trace) {
  std::vector<Time> submits;
  for (const Job& job : trace.jobs) submits.push_back(job.submit);
  std::ranges::sort(submits);
  Time end = submits.front();
  for (std::size_t i = 1; i <= (submits.size() + 8) / 10; ++i) {
    if (submits[i] - submits[i - 1] > 96h) end = submits[i];
  }
  return end;
}

}  // namespace

void merge_repeats(std::vector<JobRecord>& records, Notes& notes) {
  const auto submission = [&](std::size_t i) {
    return std::tie(records[i].job.id, records[i].job.site, records[i].submitted);
  };
  std::vector<std::size_t> order(records.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    return std::tuple_cat(submission(i), std::tie(records[i].start));
  });

  std::vector<bool> merged(records.size());
  std::int64_t repeats = 0;
  std::int64_t pieces = 0;
  std::int64_t reused_ids = 0;
  for (std::size_t at = 1, kept = order.empty() ? 0 : order[0]; at < order.size(); ++at) {
    JobRecord& earlier = records[kept];
    JobRecord& later = records[order[at]];
    const Relation relation =
        submission(kept) == submission(order[at]) ? relate(earlier, later) : Relation::another_run;
    merged[order[at]] = relation != Relation::another_run;
    if (relation == Relation::same_run) {
      keep_fuller(earlier, later);
      ++repeats;
    } else if (relation == Relation::next_piece) {
      append_piece(earlier, later);
      ++pieces;
    } else {
      if (earlier.job.id == later.job.id && earlier.job.site == later.job.site) ++reused_ids;
      kept = order[at];
    }
  }
  erase_marked(records, merged);
  note_count(notes, "repeated rows ignored", repeats);
  note_count(notes, "truncated pieces joined to their job", pieces);
  note_count(notes, "further runs under one id (requeued, resized or reused), each read as a job",
             reused_ids);
}

void merge_components(std::vector<JobRecord>& records, Notes& notes) {
  std::map<std::tuple<std::string, std::string, Time, Duration>, std::size_t> leaders;
  std::vector<bool> merged(records.size());
  for (std::size_t i = 0; i < records.size(); ++i) {
    const Job& job = records[i].job;
    const std::size_t plus = job.id.find('+');
    if (plus == std::string::npos || job.id.find('_') < plus || !records[i].has_ended) continue;
    const std::string id = job.id.substr(0, plus);
    const auto [leader, is_first] =
        leaders.try_emplace({job.site, id, records[i].start.value_or(job.submit), job.run}, i);
    if (is_first) continue;
    Job& whole = records[leader->second].job;
    whole.id = id;
    whole.width += job.width;
    whole.limit = whole.limit && job.limit ? std::max(whole.limit, job.limit) : std::nullopt;
    merged[i] = true;
  }
  note_count(notes, "components joined to their heterogeneous job",
             std::count(merged.begin(), merged.end(), true));
  erase_marked(records, merged);
}

void find_beginning(Trace& trace) {
  Time first_start = never;
  Time first_end = never;
  for (const Job& job : trace.jobs) {
    const Time start = job.submit + job.wait.value_or(Duration{});
    first_start = std::min(first_start, start);
    first_end = std::min(first_end, start + job.run);
  }
  if (trace.jobs.empty()) return;

  // Whatever a job waited for before the first start is not in the dump.
  const Arrivals waiting = arrivals_around(trace, first_start);
  if (first_start - waiting.first > 24h || (waiting.before > 0 && are_missing(waiting))) {
    for (Job& job : trace.jobs) job.submit = std::max(job.submit, first_start);
    note_count(trace.notes, "jobs from before the dump began, which arrive at its first start",
               static_cast<std::int64_t>(waiting.before));
  }

  // The dump's --starttime was no later than its first end.
  const bool has_starts =
      std::ranges::any_of(trace.jobs, [](const Job& job) { return job.wait.has_value(); });
  const Time beginning = has_starts ? first_end : end_of_opening_pause(trace);
  const Arrivals running = arrivals_around(trace, beginning);
  if (are_missing(running)) {
    trace.complete_from = beginning;
    trace.notes.push_back(fmt::format(
        "the first {} hold only the jobs that lasted into the dump, and do not count for --load "
        "or a schedule's utilization",
        format_seconds(to_seconds(beginning - running.first))));
  }
}

}  // namespace gridcube::sacct
