#pragma once

#include <set>
#include <vector>

#include "core/line_reader.hpp"
#include "gridcube/workload/trace.hpp"
#include "workload/sacct_columns.hpp"

namespace gridcube::sacct {

// The cells of one job or step, by field. A field that the dump lacks has none.
struct Row {
  std::array<std::optional<std::string_view>, field_count> cells;
  // Then a cell that ends in `+` was cut off.
  bool is_fixed_width = false;

  std::optional<std::string_view> operator[](Field field) const {
    return cells[static_cast<std::size_t>(field)];
  }
  bool operator==(const Row&) const = default;
};

// Splits a dump into rows: `--parsable2` or `--parsable` output, sacct's default fixed-width table,
// or either as a spreadsheet saves it.
class RowReader {
 public:
  // `columns` names the fields until a header does.
  RowReader(const std::filesystem::path& file, std::string_view columns);

  // Valid until the next call. Null at the end.
  const Row* next();

  const LineReader& lines() const { return lines_; }
  // Of the fields and lines that were passed over.
  void add_notes(Notes& notes) const;

 private:
  using Cells = std::vector<std::string_view>;
  using Names = std::set<std::pair<Field, std::string>>;
  struct Span {
    std::size_t begin = 0;
    std::size_t size = 0;
  };

  bool read_row();
  void name_columns(const Cells& headings);
  bool take_header(std::string_view line);
  bool take_rule(std::string_view line);
  void split_line(std::string_view line);
  void split_fixed_width(std::string_view line);
  void split_quoted(std::string_view line);
  bool is_outside_rows() const;
  void find_readings();
  std::optional<std::size_t> first_without_number() const;
  Error misfit() const;
  void share_surplus(std::size_t column, std::size_t cell, Row& row, int& steps_left);
  void join_broken_row(std::string_view line);
  Names names_in_clear_rows() const;
  const Row& likeliest_reading();

  std::filesystem::path file_;
  std::string given_columns_;
  LineReader lines_;

  std::vector<Column> columns_;
  bool has_free_text_ = false;
  // A blank for a fixed-width table.
  char separator_ = '|';
  bool has_header_ = false;
  bool is_quoted_ = false;
  bool ends_with_separator_ = false;
  std::vector<Span> spans_;

  bool has_begun_ = false;
  std::string joined_;
  std::vector<std::string> unquoted_;
  Cells cells_;
  // More than one if bars in free text leave it open which cell is which.
  std::vector<Row> readings_;
  std::optional<Names> clear_names_;

  std::vector<std::string> unused_fields_;
  std::int64_t lines_passed_over_ = 0;
};

// If the line is the header of a dump, what separates its fields.
std::optional<char> header_separator(std::string_view line);

}  // namespace gridcube::sacct
