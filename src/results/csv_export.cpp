#include "gridcube/results/csv_export.hpp"

#include <fmt/compile.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "gridcube/core/text.hpp"
#include "gridcube/results/result_file.hpp"

namespace gridcube {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view runs_table = "runs";

std::string csv_text(std::string text) {
  // A spreadsheet would run text that starts like a formula.
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"\r\n") == std::string::npos) return text;
  return (std::ostringstream{} << std::quoted(text, '"', '"')).str();
}

void append_cell(fmt::memory_buffer& row, const std::string& text) {
  fmt::format_to(fmt::appender(row), FMT_COMPILE(",{}"), csv_text(text));
}

void append_cell(fmt::memory_buffer& row, auto number) {
  fmt::format_to(fmt::appender(row), FMT_COMPILE(",{}"), number);
}

void add_once(Texts& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
}

std::vector<fs::path> result_files(std::span<const fs::path> inputs) {
  std::vector<fs::path> files;
  for (const fs::path& input : inputs) {
    if (!fs::is_directory(input)) {
      files.push_back(input);
      continue;
    }
    const auto before = std::ssize(files);
    for (const auto& entry : fs::recursive_directory_iterator(input)) {
      if (entry.path().extension() == ".h5") files.push_back(entry.path());
    }
    if (std::ssize(files) == before) throw bad_input("{} holds no .h5 file.", input.string());
    std::sort(files.begin() + before, files.end());
  }
  return files;
}

template <class Visit>
void for_each_run(std::span<const fs::path> files, Visit visit) {
  for (const fs::path& file : files) {
    const ResultReader reader(file);
    for (int run = 0, count = reader.runs(); run < count; ++run) {
      visit(reader, run, fmt::format("{},{}", csv_text(file.string()), run));
    }
  }
}

void write_header(std::ostream& out, std::string_view labels, const Texts& names) {
  out << labels;
  for (const std::string& name : names) out << ',' << csv_text(name);
  out << '\n';
}

void export_runs(std::span<const fs::path> files, std::ostream& out) {
  std::vector<std::pair<std::string, Record>> rows;
  Texts keys;
  for_each_run(files, [&](const ResultReader& reader, int run, const std::string& label) {
    rows.emplace_back(label, reader.attributes(run));
    for (const Record::Field& field : rows.back().second.fields()) add_once(keys, field.key);
  });
  write_header(out, "file,run", keys);
  for (const auto& [label, record] : rows) {
    out << label;
    for (const std::string& key : keys) {
      const bool text = std::holds_alternative<std::string>(record[key]);
      out << ',' << (text ? csv_text(record.text(key)) : record.text(key));
    }
    out << '\n';
  }
}

void write_rows(const Table& table, std::string_view label, std::ostream& out) {
  fmt::memory_buffer row;
  for (std::size_t i = 0; !table.columns.empty() && i < table.columns[0].size(); ++i) {
    row.clear();
    row.append(label);
    for (const Column& column : table.columns) {
      std::visit([&](const auto& cells) { append_cell(row, cells[i]); }, column.values);
    }
    row.push_back('\n');
    out.write(row.data(), std::ssize(row));
  }
}

void export_table(std::span<const fs::path> files, const std::string& name, std::ostream& out) {
  Texts known{std::string(runs_table)};
  Texts header;
  for_each_run(files, [&](const ResultReader& reader, int run, const std::string& label) {
    const Texts names = reader.table_names(run);
    for (const std::string& other : names) add_once(known, other);
    if (std::ranges::find(names, name) == names.end()) return;

    const Table table = reader.table(run, name);
    Texts columns;
    for (const Column& column : table.columns) columns.push_back(column.name);
    if (header.empty()) write_header(out, "file,run,clock", header = columns);
    if (columns != header) {
      throw bad_input("the runs' `{}` tables have different columns.\nExport them apart.", name);
    }
    write_rows(table, label + ',' + csv_text(reader.attributes(run).text("clock")), out);
  });
  if (header.empty()) {
    throw bad_input("no run has a table {}.\n{}", quote(name),
                    suggest(name, std::vector<std::string_view>(known.begin(), known.end())));
  }
}

}  // namespace

void export_csv(std::span<const fs::path> inputs, const std::string& table, std::ostream& out) {
  const std::vector<fs::path> files = result_files(inputs);
  if (table == runs_table) {
    export_runs(files, out);
  } else {
    export_table(files, table, out);
  }
  if (!out.flush()) throw run_failed("cannot write the export.\nCheck the space on its disk.");
}

}  // namespace gridcube
