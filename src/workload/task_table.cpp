#include "workload/task_table.hpp"

#include <cmath>

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "workload/csv_reader.hpp"

namespace gridcube {

std::int64_t task_bytes(double bytes) {
  if (bytes > limits::task_bytes) {
    throw bad_input(
        "a task of {:.3g} bytes is past the limit of 1 TiB.\nCheck the units of its size.", bytes);
  }
  return std::llround(bytes);
}

Workload read_task_table(const std::filesystem::path& file, std::int64_t limit, std::int32_t pes) {
  struct In {
    enum Column { id, submit, instructions, bytes, priority, pe };
  };
  static constexpr auto columns = std::to_array<CsvColumn>({
      {"id", "taskid jobid"},
      {"submit",
       "arrival arrivaltime submittime submitted submission submissiontime subtime release "
       "releasetime",
       "t time timestamp arrive arrives arrived start starttime ready when at date"},
      {"instructions"},
      {"bytes", "sizebytes nbytes", "size data payload kb mb gb kib mib gib"},
      {"priority", "prio", "pri importance urgency nice"},
      {"pe", "home homepe", "node host processor proc rank site worker"},
  });
  const auto parse_size = [](std::string_view text) { return task_bytes(parse_bytes(text)); };
  const auto parse_home = [pes](std::string_view text) {
    const std::int64_t pe = parse_whole(text, 0, INT32_MAX);
    if (pe >= pes) {
      throw bad_input("there is no PE {}; this grid has 0 to {}.\nUse a larger --grid, or --homes.",
                      pe, pes - 1);
    }
    return static_cast<std::int32_t>(pe);
  };

  CsvReader rows(file, columns, In::instructions);
  Workload workload;
  // The rest is read too, since it may settle what a decimal mark means.
  while (rows.next()) {
    const auto instructions = rows.number(In::instructions, parse_non_negative);
    if (!instructions) {
      throw bad_input("{}: the task has no instructions.\nFill in the cell, or remove the row.",
                      rows.lines().place());
    }
    const TaskSpec task{rows.number(In::submit, parse_duration).value_or(Time{}), *instructions,
                        rows.number(In::bytes, parse_size).value_or(unknown_bytes),
                        static_cast<std::int32_t>(
                            rows.number(In::priority, whole_in(-INT32_MAX, INT32_MAX)).value_or(0)),
                        rows.number(In::pe, parse_home).value_or(no_home)};
    if (std::ssize(workload.tasks) == limit) continue;
    admit_tasks(std::ssize(workload.tasks) + 1);
    workload.tasks.push_back(task);
    if (rows.has(In::id)) workload.ids.emplace_back(rows.text(In::id));
  }
  workload.checksum = rows.lines().checksum();
  workload.notes = rows.notes();
  return workload;
}

}  // namespace gridcube
