#include <algorithm>
#include <charconv>
#include <cmath>

#include "calibration/benchmark_output.hpp"
#include "gridcube/core/error.hpp"
#include "gridcube/core/limits.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::calibration {
namespace {

// NaN and infinity count, so that they are refused and not taken for noise.
std::optional<double> number_in_cell(std::string_view cell) {
  double number = 0;
  const auto [end, status] = std::from_chars(cell.data(), cell.data() + cell.size(), number);
  if (cell.empty() || end != cell.data() + cell.size()) return std::nullopt;
  return status == std::errc() ? number : HUGE_VAL;
}

bool says_size_was_not_run(std::string_view cell) {
  return cell.starts_with("out-of-mem") || cell.starts_with("time-out") ||
         cell.starts_with("int-overflow");
}

// A job script's `16 nodes were allocated` starts like a row.
bool is_job_noise(const std::vector<std::string_view>& cells, const TableLayout& layout) {
  if (cells.empty() || !number_in_cell(cells[0])) return true;
  const auto is_word = [](std::string_view cell) {
    return !number_in_cell(cell) && cell.find_first_of("0123456789") == std::string_view::npos;
  };
  if (cells.size() < 2 || !is_word(cells[1])) return false;
  return cells.size() != layout.columns.size() || std::ranges::count_if(cells, is_word) > 1;
}

// Empty unless each column has its number.
std::vector<double> numbers_in_row(const std::vector<std::string_view>& cells,
                                   const TableLayout& layout) {
  if (cells.size() != layout.columns.size() ||
      !std::ranges::all_of(cells, [](auto cell) { return number_in_cell(cell).has_value(); }))
    return {};
  std::vector<double> numbers;
  for (const std::string_view cell : cells) {
    numbers.push_back(number_in_cell(cell).value_or(0));
    if (!std::isfinite(numbers.back()) || numbers.back() < 0) {
      throw bad_input("{} cannot have been measured.\nRemove the row, or run the benchmark again.",
                      quote(cell));
    }
  }
  return numbers;
}

// Both suites print two decimals. With fewer, the output was cut off there.
bool figure_is_cut(const std::vector<std::string_view>& cells, const TableLayout& layout) {
  if (layout.figure + 1 < cells.size()) return false;
  const std::size_t point = cells.back().find('.');
  return point == std::string_view::npos || cells.back().size() < point + 3;
}

double seconds_of_figure(double figure, double bytes, const BenchmarkTable& table,
                         TableLayout::Unit unit) {
  if (figure == 0) return 0;
  if (unit == TableLayout::Unit::microseconds) return figure * 1e-6;
  // A rate is the sum over all pairs, and over both directions.
  const int streams = table.ranks.value_or(2) / (table.call == Call::two_way_stream ? 1 : 2);
  return streams / (unit == TableLayout::Unit::messages_per_s ? figure : figure * 1e6 / bytes);
}

void check_row_is_possible(double bytes, double seconds) {
  constexpr double least_seconds = 1e-11;
  constexpr double most_seconds = 86'400;
  constexpr double most_bytes_per_s = 1e14;
  if (bytes > limits::message_bytes) {
    throw bad_input("a message of {} bytes is over the limit of {}.\nRemove the row.", bytes,
                    limits::message_bytes);
  }
  if (seconds == 0) return;
  if (seconds < least_seconds || seconds > most_seconds || bytes / seconds > most_bytes_per_s) {
    throw bad_input(
        "{:.3g} s for {} bytes cannot have been measured.\nRemove the row, or run the benchmark "
        "again.",
        seconds, bytes);
  }
}

void add_table_row(BenchmarkTable& table, BenchmarkTable::Row row) {
  if (table.sizes_rise && table.last_size && row.bytes <= *table.last_size) {
    throw bad_input(
        "a row of {} bytes follows one of {} in the table that starts at {}, so the output of two "
        "programs is mixed.\nGive each run a file of its own.",
        row.bytes, *table.last_size, table.place);
  }
  table.last_size = row.bytes;
  // Libraries return at once from a collective that has no data.
  const bool empty_collective = row.bytes == 0 && table.call > Call::barrier;
  if (row.seconds > 0 && !empty_collective) table.rows.push_back(row);
}

void count_line(BenchmarkOutput::Lines& lines, const OutputState& state) {
  if (lines.count++ == 0) lines.first_place = state.place();
}

}  // namespace

void read_table_row(std::string_view line, OutputState& state) {
  if (!state.in_table) return;
  BenchmarkOutput& output = state.output;
  BenchmarkTable& table = output.tables.back();
  if (!table.why_skipped.empty() || !table.layout) return;
  const TableLayout& layout = *table.layout;

  std::vector<std::string_view> cells = cells_of(line);
  if (std::ranges::any_of(cells, says_size_was_not_run) && number_in_cell(cells[0])) {
    ++output.sizes_not_run;
    return;
  }
  // OSU's validation column.
  std::erase(cells, "Pass");
  const bool failed = std::erase(cells, "Fail") > 0;
  if (is_job_noise(cells, layout)) return;

  const std::vector<double> numbers = numbers_in_row(cells, layout);
  if (numbers.empty()) return count_line(output.broken_rows, state);
  const double bytes = layout.size ? numbers[*layout.size] : 0;
  const double seconds = seconds_of_figure(numbers[layout.figure], bytes, table, layout.unit);
  check_row_is_possible(bytes, seconds);
  if (bytes != std::floor(bytes) || figure_is_cut(cells, layout))
    return count_line(output.broken_rows, state);
  if (failed || (layout.defects && numbers[*layout.defects] > 0))
    return count_line(output.wrong_results, state);
  add_table_row(table, {static_cast<std::int64_t>(bytes), seconds});
}

}  // namespace gridcube::calibration
