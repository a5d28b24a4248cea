// JSON Lines, and Chrome's trace format.
#include <fmt/compile.h>

#include <cmath>

#include "report/exporters.hpp"
#include "report/labels.hpp"

namespace gridcube::report {
namespace {

Record json_label(const StoredRun& run) {
  return Record{}
      .set("file", run.file.string())
      .set("run", run.index)
      .set("clock", run.attributes["clock"]);
}

// Rows are written directly, since a JSON object for each would take most of the time.
void append_json(fmt::memory_buffer& row, const std::string& text) { row.append(json_text(text)); }
void append_json(fmt::memory_buffer& row, auto number) {
  if (std::isfinite(number))
    fmt::format_to(fmt::appender(row), FMT_COMPILE("{}"), number);
  else
    row.append(std::string_view("null"));
}

void write_json_rows(const Table& table, const Record& label, const Record& parameters,
                     std::ostream& out) {
  const std::string end =
      parameters.fields().empty() ? "}\n" : ',' + to_json(parameters).substr(1) + '\n';
  std::string start = to_json(label);
  start.pop_back();
  Texts keys;
  for (const Column& column : table.columns)
    keys.push_back(fmt::format(",{}:", json_text(column.name)));
  fmt::memory_buffer row;
  for (std::size_t i = 0; i < table.rows(); ++i, row.clear()) {
    row.append(start);
    for (std::size_t column = 0; column < keys.size(); ++column) {
      row.append(keys[column]);
      std::visit([&](const auto& cells) { append_json(row, cells[i]); },
                 table.columns[column].values);
    }
    row.append(end);
    out.write(row.data(), std::ssize(row));
  }
}

// Chrome's trace format: a process for each run, and a thread for each PE or first node.
void write_slices(const StoredRun& run, const std::string& differences, std::int64_t process,
                  std::ostream& out) {
  const bool jobs = is_of_kind(run.attributes, RunKind::schedule);
  const Table table = run.read(jobs ? "jobs" : "tasks");
  const Texts ids = table.texts("id");
  const Texts lanes = table.texts(jobs ? "node_list" : "pe");
  const Numbers& start = table.numbers("start_s");
  const Numbers& finish = table.numbers("finish_s");
  const std::string name =
      fmt::format("{} ({})", differences.empty() ? run.attributes.text("policy") : differences,
                  clock_label(run.attributes));
  out << fmt::format(R"({{"ph":"M","name":"process_name","pid":{},"args":{}}})", process,
                     to_json(Record{}.set("name", name)));
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (std::isnan(start[i])) continue;
    out << fmt::format(
        FMT_COMPILE(",\n{{\"ph\":\"X\",\"name\":{},\"pid\":{},\"tid\":{},\"ts\":{},\"dur\":{}}}"),
        json_text(ids[i]), process, std::atoll(lanes[i].c_str()), start[i] * 1e6,
        (finish[i] - start[i]) * 1e6);
  }
}

}  // namespace

void export_json(const Runs& runs, const Differences& differences, const std::string& table,
                 std::ostream& out) {
  check_table_exists(runs, table);
  for (const StoredRun* run : runs) {
    Record label = json_label(*run);
    if (table == runs_table) out << to_json(label.include(run->attributes)) << '\n';
    if (!run->has(table)) continue;
    const Table rows = run->read(table);
    write_json_rows(rows, label, differing_parameters(differences, run->attributes, rows), out);
  }
}

void export_perfetto(const Runs& runs, const Differences& differences, std::ostream& out) {
  std::int64_t processes = 0;
  for (const StoredRun* run : runs) {
    if (!run->has("tasks") && !run->has("jobs")) continue;
    out << (processes == 0 ? "{\"traceEvents\":[\n" : ",\n");
    write_slices(*run, differences.name(run->attributes), ++processes, out);
  }
  if (processes == 0)
    throw bad_input("no run has tasks or jobs.\nExport `balance`, `farm` or `schedule`.");
  out << "\n]}\n";
}

}  // namespace gridcube::report
