// The jobs of a dump made by Slurm's sacct.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "gridcube/core/dates.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "workload/sacct_records.hpp"
#include "workload/sacct_rows.hpp"
#include "workload/trace_formats.hpp"

namespace gridcube::sacct {
namespace {

using Fields = std::initializer_list<Field>;
using enum Field;

// Local times are taken as they are written, since the dump does not name its zone.
Time parse_time(std::string_view text) {
  if (looks_like_date(text)) return TimeZone("UTC").parse(text, std::nullopt);
  const Time time = parse_duration(text);
  if (may_be_day_number(text)) throw day_number_error(text);
  return time;
}

Duration parse_elapsed(std::string_view text) {
  const bool minutes_and_seconds =
      std::ranges::count(text, ':') == 1 && text.find('-') == std::string_view::npos;
  return parse_duration(minutes_and_seconds ? fmt::format("0:{}", text) : std::string(text));
}

// Large counts are shortened, as in `1.50K`.
std::int64_t parse_count(std::string_view text) {
  if (!text.ends_with('K') && !text.ends_with('M')) return parse_whole(text, 0, INT32_MAX);
  const double number = std::min(parse_non_negative(text.substr(0, text.size() - 1)), 1e6);
  return std::llround(number * (text.ends_with('K') ? 1024 : 1024 * 1024));
}

bool has_any(const Row& row, Fields fields) {
  return std::ranges::any_of(fields, [&](Field field) { return row[field].has_value(); });
}

// The first of these cells that is filled.
std::string_view text(const Row& row, Fields fields) {
  for (const Field field : fields) {
    if (row[field] && !row[field]->empty()) return *row[field];
  }
  return {};
}

bool is_cut(const Row& row, std::string_view cell) {
  return row.is_fixed_width && cell.ends_with('+');
}

Error cut_off(std::string_view cell) {
  return bad_input(
      "sacct cut {} off to fit its column.\nMake the dump with --parsable2, or widen the field, as "
      "in JobID%30.",
      quote(cell));
}

template <class Parse>
auto value(const Row& row, Fields fields, Parse parse) -> std::optional<decltype(parse(""))> {
  const std::string_view cell = text(row, fields);
  if (is_unset(cell)) return std::nullopt;
  if (is_cut(row, cell)) throw cut_off(cell);
  return parse(cell);
}

// The fields that may give a job's width, the best first.
struct Unit {
  std::string_view heading;
  std::array<Field, 5> fields;
  // In a list like `cpu=16,mem=32G,node=2`.
  std::string_view tres_key;
};

constexpr Unit nodes{"NNodes", {nnodes, alloc_nodes, alloc_tres, req_nodes, req_tres}, "node="};
constexpr Unit cpus{"NCPUS", {ncpus, alloc_cpus, alloc_tres, req_cpus, req_tres}, "cpu="};

// The cell or the part of one that has the count. If that was cut off, it ends in `+`.
std::string_view count_text(const Row& row, const Unit& unit) {
  for (const Field field : unit.fields) {
    const std::string_view cell = row[field].value_or("");
    if (is_unset(cell)) continue;
    if (field != alloc_tres && field != req_tres) return cell;
    for (const std::string_view item : split(cell, ',')) {
      if (item.starts_with(unit.tres_key)) return item.substr(unit.tres_key.size());
    }
    if (is_cut(row, cell)) return cell;
  }
  return "0";
}

void check_fields(const Row& row, const Unit& unit) {
  const bool has_width =
      std::ranges::any_of(unit.fields, [&](Field field) { return row[field].has_value(); });
  const bool has_run = has_any(row, {elapsed, elapsed_raw}) || (row[start] && row[end]);
  if (!has_any(row, {submit, eligible}) || !has_width || !has_run) {
    throw bad_input(
        "the dump needs the fields Submit, {} and Elapsed.\nAdd them to sacct's --format, or "
        "change --unit.",
        unit.heading);
  }
}

std::string_view id_of(const Row& row) {
  const std::string_view id = text(row, {job_id, job_id_raw});
  return is_cut(row, id) ? text(row, {job_id_raw, job_id}) : id;
}

// A step has no user, partition or limit of its own. That tells it where the id does not: a
// spreadsheet turns `7.0` into `7`.
bool is_step(const Row& row) {
  const std::string_view id = id_of(row);
  if (id.find('.') != std::string_view::npos) return true;
  const Fields of_jobs = {user, partition, time_limit, time_limit_raw};
  const auto present =
      std::ranges::count_if(of_jobs, [&](Field field) { return row[field].has_value(); });
  return present >= (id.empty() ? 1 : 2) && text(row, of_jobs).empty();
}

bool state_is(const Row& row, std::initializer_list<std::string_view> states) {
  const std::string name = lower_case(text(row, {state}));
  return std::ranges::count(states, name) > 0;
}

// A job that is held, or waits for another or for its begin time, is not yet in the queue.
Time arrival_of(const Row& row, const JobRecord& record) {
  auto arrival = value(row, {eligible}, parse_time);
  if (!row[eligible] && record.start) {
    if (const auto queued = value(row, {planned}, parse_elapsed)) arrival = *record.start - *queued;
  }
  if (!arrival) return record.submitted;
  return std::max(record.submitted, std::min(*arrival, record.start.value_or(never)));
}

JobRecord parse_record(const Row& row, const Unit& unit) {
  const Field submit_field = row[submit] ? submit : eligible;
  const auto submitted = value(row, {submit_field}, parse_time);
  if (!submitted && row[submit])
    throw bad_input("{} is not a submit time.\nCheck --columns.", quote(*row[submit]));
  JobRecord record{.submitted = submitted.value_or(never),
                   .start = value(row, {start}, parse_time),
                   .end = value(row, {end}, parse_time)};
  record.has_ended =
      (!row[end] || record.end) && !state_is(row, {"pending", "running", "suspended"});
  record.was_interrupted = state_is(row, {"requeued", "resizing", "preempted", "node_fail"});

  const std::string_view width = count_text(row, unit);
  if (is_cut(row, width)) throw cut_off(width);
  Job& job = record.job;
  job = {.id = std::string(id_of(row)),
         .submit = arrival_of(row, record),
         .limit = value(row, {time_limit}, parse_elapsed),
         .width = parse_count(width),
         .user = std::string(text(row, {user, uid})),
         .site = std::string(text(row, {cluster}))};
  // The rest may name a step. Only a group of an array's tasks, which never ran, is known by less.
  if (is_cut(row, job.id) && job.id.find('[') == std::string::npos) throw cut_off(job.id);
  if (const auto minutes = value(row, {time_limit_raw}, parse_non_negative))
    job.limit = from_seconds(*minutes * 60);

  // Elapsed leaves out the time for which a job was suspended.
  const Duration paused = value(row, {suspended}, parse_elapsed).value_or(Duration{});
  const auto run = value(row, {elapsed_raw, elapsed}, parse_elapsed);
  if (!record.start && !row[start] && record.end && run) record.start = *record.end - *run - paused;
  const bool has_span = record.start && record.end;
  job.run = run.value_or(has_span ? *record.end - *record.start - paused : Duration{});
  if (state_is(row, {"revoked"})) job.run = {};
  if (record.start && *record.start >= job.submit) job.wait = *record.start - job.submit;
  const bool unbroken = has_span ? *record.end - *record.start == job.run : paused == Duration{};
  if (record.start && unbroken) job.start = *record.start;
  return record;
}

class DumpReader {
 public:
  DumpReader(const std::filesystem::path& file, const TraceOptions& options)
      : rows_(file, options.columns), options_(options), chosen_(split(options.partitions, '+')) {}

  Trace read(std::int64_t limit) {
    while (const Row* row = rows_.next()) {
      try {
        add_row(*row);
      } catch (const Error& error) {
        throw error.at(rows_.lines().place());
      }
    }
    if (steps_ > 0 && records_.empty() && of_other_partitions_ == 0) {
      throw bad_input(
          "{} has only job steps, with ids like 7.0.\nInclude their jobs, or save the ids without "
          "decimals if these are jobs.",
          rows_.lines().name());
    }
    check_partitions();

    Trace trace{.checksum = rows_.lines().checksum()};
    add_notes(trace.notes);
    merge_repeats(records_, trace.notes);
    merge_components(records_, trace.notes);
    for (JobRecord& record : records_) {
      if (std::ssize(trace.jobs) == limit) break;
      if (record.has_ended) {
        add_if_usable(trace, std::move(record.job));
      } else {
        ++trace.skipped["no end yet"];
      }
    }
    find_beginning(trace);
    return trace;
  }

 private:
  void add_row(const Row& row) {
    const Unit& unit = options_.counts_cpus ? cpus : nodes;
    check_fields(row, unit);
    if (is_step(row)) {
      ++steps_;
      return;
    }
    if (!take_partition(row)) {
      ++of_other_partitions_;
      return;
    }
    JobRecord record = parse_record(row, unit);
    if (record.job.id.empty()) {
      record.job.id = std::to_string(records_.size());
      ++without_id_;
    }
    if (record.job.submit > record.submitted) ++held_;
    if (is_cut(row, record.job.user) || is_cut(row, record.job.site) ||
        is_cut(row, text(row, {partition})))
      ++cut_names_;
    if (record.job.run > Duration{}) watch_width(row, record.job.width);
    clusters_.insert(record.job.site);
    admit_jobs(std::ssize(records_) + 1);
    records_.push_back(std::move(record));
  }

  bool take_partition(const Row& row) {
    const std::string_view name = text(row, {partition});
    // A job that never started may name several.
    const bool several = name.find(',') != std::string_view::npos;
    if (!several && !partitions_.contains(name)) partitions_.emplace(name);
    if (options_.partitions.empty() || options_.partitions == "all") return true;
    const auto could_be = [&](std::string_view chosen) {
      return chosen.starts_with(name.substr(0, name.size() - 1));
    };
    if (is_cut(row, name) && std::ranges::any_of(chosen_, could_be)) throw cut_off(name);
    if (!several) return std::ranges::count(chosen_, name) > 0;
    return std::ranges::find_first_of(chosen_, split(name, ',')) != chosen_.end();
  }

  void watch_width(const Row& row, std::int64_t width) {
    const std::string_view counted = count_text(row, options_.counts_cpus ? cpus : nodes);
    if (counted.ends_with('K') || counted.ends_with('M')) ++rounded_widths_;
    const std::string_view cpu_count = count_text(row, cpus);
    if (options_.counts_cpus || width == 0 || !fits(Shape::number, cpu_count)) return;
    const std::int64_t each = parse_count(cpu_count) / width;
    if (each == 0) return;
    fewest_cpus_a_node_ = std::min(fewest_cpus_a_node_, each);
    most_cpus_a_node_ = std::max(most_cpus_a_node_, each);
  }

  void check_partitions() const {
    const auto is_absent = [&](std::string_view name) { return !partitions_.contains(name); };
    const bool is_unclear =
        options_.partitions.empty()
            ? partitions_.size() > 1
            : options_.partitions != "all" && std::ranges::all_of(chosen_, is_absent);
    if (!is_unclear) return;
    if (partitions_.size() == 1 && partitions_.contains("")) {
      throw bad_input(
          "{} does not name partitions.\nLeave out --partition, or add Partition to sacct's "
          "--format.",
          rows_.lines().name());
    }
    throw bad_input(
        "{} has jobs of the partitions {}.\nChoose with --partition NAME, NAME+NAME or all.",
        rows_.lines().name(), fmt::join(partitions_, ", "));
  }

  void add_notes(Notes& notes) const {
    rows_.add_notes(notes);
    note_count(notes, "job steps ignored", steps_);
    note_count(notes, "rows of other partitions ignored", of_other_partitions_);
    for (const std::string_view name : chosen_) {
      if (!name.empty() && name != "all" && !partitions_.contains(name))
        notes.push_back(fmt::format("no job is of the partition {}", quote(name)));
    }
    note_count(notes, "rows without a JobID, which may be steps or repeats", without_id_);
    note_count(notes, "rows that arrive when they became eligible, after their submission", held_);
    note_count(notes, "rows with a name cut off at `+`, which may stand for several", cut_names_);
    note_count(notes, "widths that sacct shortened with K or M, and may have rounded",
               rounded_widths_);
    if (clusters_.size() > 1)
      note_count(notes, "clusters whose jobs are taken together", std::ssize(clusters_));
    if (fewest_cpus_a_node_ < most_cpus_a_node_) {
      notes.push_back(
          fmt::format("jobs have from {} to {} CPUs of a node, and each counts as all of it "
                      "without --unit cpus",
                      fewest_cpus_a_node_, most_cpus_a_node_));
    }
  }

  RowReader rows_;
  const TraceOptions& options_;
  std::vector<std::string_view> chosen_;
  std::vector<JobRecord> records_;
  std::set<std::string, std::less<>> partitions_;
  std::set<std::string> clusters_;

  std::int64_t steps_ = 0;
  std::int64_t of_other_partitions_ = 0;
  std::int64_t without_id_ = 0;
  std::int64_t held_ = 0;
  std::int64_t cut_names_ = 0;
  std::int64_t rounded_widths_ = 0;
  std::int64_t fewest_cpus_a_node_ = unlimited;
  std::int64_t most_cpus_a_node_ = 0;
};

}  // namespace
}  // namespace gridcube::sacct

namespace gridcube {

Trace read_sacct(const std::filesystem::path& file, const TraceOptions& options,
                 std::int64_t limit) {
  return sacct::DumpReader(file, options).read(limit);
}

}  // namespace gridcube
