// JSON Lines.
#include <fmt/compile.h>

#include <cmath>

#include "report/exporters.hpp"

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

}  // namespace gridcube::report
