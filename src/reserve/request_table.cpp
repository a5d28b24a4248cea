#include "gridcube/core/dates.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "reserve/demand_list.hpp"
#include "workload/csv_reader.hpp"

namespace gridcube::reserve {
namespace {

struct In {
  enum Column { id, user, submit, earliest, latest, duration, nodes, jobs, cancel };
};

constexpr auto request_columns = std::to_array<CsvColumn>({
    {"id", "requestid jobid"},
    {"user", "username owner"},
    {"submit", "arrival arrivaltime submittime submitted submission submissiontime subtime",
     "t time timestamp arrive arrives arrived requested created"},
    {"earliest", "earlieststart earlieststarttime notbefore",
     "start starttime begin from ready release"},
    {"latest", "lateststart lateststarttime", "deadline due until"},
    {"duration"},
    {"nodes", "nnodes numnodes nodecount", "width cpus cores procs processors"},
    {"jobs", "njobs numjobs jobcount", "count copies repeat repeats quantity"},
    {"cancel", "canceltime cancelat cancelledat canceledat",
     "cancelled canceled cancellation withdrawn"},
});

Demand read_request(CsvReader& row, std::int32_t machine) {
  const auto time = [&](In::Column column) {
    const bool date = looks_like_date(row.text(column));
    return date ? row.cell(column,
                           [](std::string_view text) {
                             return TimeZone("UTC").parse(text, std::nullopt);
                           })
                : row.number(column, parse_duration);
  };
  const auto count = [&](In::Column column, std::int64_t most) {
    return static_cast<std::int32_t>(row.number(column, whole_in(1, most)).value_or(1));
  };
  const auto refuse = [&](std::string_view cause) {
    return bad_input("{}: {}", row.lines().place(), cause);
  };

  const auto latest = time(In::latest);
  Demand demand{.submit = time(In::submit).value_or(Time{}),
                .limit = row.number(In::duration, parse_duration).value_or(Duration{}),
                .nodes = count(In::nodes, limits::nodes),
                .jobs = count(In::jobs, limits::jobs_in_request),
                .reserved = latest.has_value(),
                .cancel = time(In::cancel).value_or(never)};
  demand.run = demand.limit;
  demand.window = {time(In::earliest).value_or(demand.submit), latest.value_or(end_of_time)};
  if (demand.limit == Duration{}) throw refuse("the request has no duration.\nGive one above 0.");
  if (demand.window.latest < demand.window.earliest) {
    throw refuse(
        "the window ends before it starts.\n`latest` is the latest start, so it is no earlier than "
        "`earliest`.");
  }
  if (demand.cancel < demand.submit)
    throw refuse(
        "the request is cancelled before it is submitted.\nLeave `cancel` empty, or make it "
        "later.");
  if (!demand.reserved && demand.nodes > machine)
    throw refuse("this best-effort job is wider than the machine.\nUse more --nodes.");
  demand.window.earliest = std::max(demand.window.earliest, demand.submit);
  return demand;
}

// Doubts a table in which every time could be a day number, and one has a time of day.
class DayNumberWatch {
 public:
  void look_at(const CsvReader& row) {
    for (const In::Column column : {In::submit, In::earliest, In::latest, In::cancel}) {
      const std::string_view text = row.text(column);
      if (text.empty()) continue;
      all_could_be_ = all_could_be_ && may_be_day_number(text);
      if (all_could_be_ && !doubt_ && text.find('.') != std::string_view::npos)
        doubt_ = day_number_error(text).at(row.lines().place());
    }
  }

  void check() const {
    if (all_could_be_ && doubt_) throw Error(*doubt_);
  }

 private:
  bool all_could_be_ = true;
  std::optional<Error> doubt_;
};

}  // namespace

DemandList read_requests(const std::filesystem::path& file, std::int32_t nodes) {
  CsvReader rows(file, request_columns, In::duration);
  for (const In::Column column : {In::latest, In::nodes}) {
    if (!rows.has(column))
      throw bad_input("{}: the header lacks the column `{}`.", rows.lines().place(),
                      request_columns[column].name);
  }
  DemandList list{.nodes = nodes};
  DayNumberWatch day_numbers;
  for (std::int64_t row = 0; rows.next(); ++row) {
    Demand demand = read_request(rows, nodes);
    day_numbers.look_at(rows);
    admit_jobs(std::ssize(list.demands) + demand.jobs);
    for (std::int32_t left = demand.jobs; left > 0; --left, demand.jobs = 0) {
      list.demands.push_back(demand);
      list.ids.emplace_back(rows.has(In::id) ? std::string(rows.text(In::id))
                                             : std::to_string(row));
      list.users.emplace_back(rows.text(In::user));
    }
  }
  day_numbers.check();
  refuse_if_empty(file.string(), list.demands.size(), {});
  list.checksum = rows.lines().checksum();
  list.notes = rows.notes();
  return list;
}

}  // namespace gridcube::reserve
