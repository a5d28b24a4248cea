#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "gridcube/core/text.hpp"
#include "report/exporters.hpp"

namespace gridcube::report {
namespace {

void append_cell(fmt::memory_buffer& row, const std::string& text) { row.append(csv_text(text)); }

void append_cell(fmt::memory_buffer& row, auto number) {
  if (!std::isnan(number)) fmt::format_to(fmt::appender(row), FMT_COMPILE("{}"), number);
}

void add_once(Texts& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
}

std::string row_label(const StoredRun& run) {
  return fmt::format("{},{}", csv_text(run.file.string()), run.index);
}

void write_header(std::ostream& out, std::string_view labels, const Texts& names) {
  out << labels;
  for (const std::string& name : names) out << ',' << csv_text(name);
  out << '\n';
}

// Each led by a comma.
std::string cells_of(const Record& record, const Texts& keys) {
  std::string cells;
  for (const std::string& key : keys) {
    const bool is_text = std::holds_alternative<std::string>(record[key]);
    cells += ',' + (is_text ? csv_text(record.text(key)) : record.text(key));
  }
  return cells;
}

void write_attributes(const Runs& runs, std::ostream& out) {
  Texts keys;
  for (const StoredRun* run : runs) {
    for (const Record::Field& field : run->attributes.fields()) add_once(keys, field.key);
  }
  write_header(out, "file,run", keys);
  for (const StoredRun* run : runs)
    out << row_label(*run) << cells_of(run->attributes, keys) << '\n';
}

void write_rows(const Table& table, std::string_view label, std::string_view parameters,
                std::ostream& out) {
  fmt::memory_buffer row;
  for (std::size_t i = 0; i < table.rows(); ++i) {
    row.clear();
    row.append(label);
    for (const Column& column : table.columns) {
      row.push_back(',');
      std::visit([&](const auto& cells) { append_cell(row, cells[i]); }, column.values);
    }
    row.append(parameters);
    row.push_back('\n');
    out.write(row.data(), std::ssize(row));
  }
}

}  // namespace

void check_table_exists(const Runs& runs, const std::string& table) {
  Texts known{std::string(runs_table)};
  for (const StoredRun* run : runs) {
    for (const std::string& name : run->table_names) add_once(known, name);
  }
  if (std::ranges::count(known, table) > 0) return;
  throw bad_input("no run has a table {}.\n{}", quote(table),
                  suggest(table, std::vector<std::string_view>(known.begin(), known.end())));
}

std::string csv_text(std::string text) {
  // A spreadsheet would run text that starts like a formula.
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"\r\n") == std::string::npos) return text;
  return (std::ostringstream{} << std::quoted(text, '"', '"')).str();
}

void export_csv(const Runs& runs, const Differences& differences, const std::string& table,
                std::ostream& out) {
  check_table_exists(runs, table);
  if (table == runs_table) return write_attributes(runs, out);
  Texts header;
  for (const StoredRun* run : runs) {
    if (!run->has(table)) continue;
    const Table rows = run->read(table);
    const Record parameters = differing_parameters(differences, run->attributes, rows);
    Texts keys;
    for (const Record::Field& field : parameters.fields()) keys.push_back(field.key);
    Texts columns;
    for (const Column& column : rows.columns) columns.push_back(column.name);
    columns.insert(columns.end(), keys.begin(), keys.end());
    if (header.empty()) write_header(out, "file,run,clock", header = columns);
    if (columns != header)
      throw bad_input("the runs' `{}` tables have different columns.\nExport them apart.", table);
    write_rows(rows, row_label(*run) + ',' + csv_text(run->attributes.text("clock")),
               cells_of(parameters, keys), out);
  }
}

}  // namespace gridcube::report
