#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/line_reader.hpp"
#include "gridcube/core/error.hpp"
#include "gridcube/workload/trace.hpp"

namespace gridcube {

// The lists have blanks between their words, and apply only to a table that lacks the column.
struct CsvColumn {
  std::string_view name;
  // Headings that are read as this one, written without their blanks and underscores.
  std::string_view aliases;
  // First words of headings that may mean it, and are refused. A mere label has none.
  std::string_view hints;
};

// A table as people save it: any of four separators, a header in any case and order, a title above
// it, empty rows, and decimal commas. Columns are addressed by their position in `columns`.
class CsvReader {
 public:
  // The header is the first line that names `columns[required]`.
  CsvReader(const std::filesystem::path& file, std::span<const CsvColumn> columns,
            std::size_t required);

  // Moves to the next row that holds anything.
  bool next();

  bool has(std::size_t column) const { return positions_[column].has_value(); }
  // Empty if the cell is empty or the column is absent.
  std::string_view text(std::size_t column) const;

  // The parsed cell, unless it is empty.
  template <class Parse>
  auto cell(std::size_t column, Parse parse) const -> std::optional<decltype(parse(""))> {
    if (text(column).empty()) return std::nullopt;
    try {
      return parse(text(column));
    } catch (const Error& error) {
      throw error.at(fmt::format("{}: {}", lines_.place(), columns_[column].name));
    }
  }

  // The same for a number, which may have a decimal comma.
  template <class Parse>
  auto number(std::size_t column, Parse parse) {
    if (!text(column).empty()) use_decimal_point(column);
    return cell(column, parse);
  }

  const LineReader& lines() const { return lines_; }
  // Of the columns that were ignored, or read under another name.
  const Notes& notes() const { return notes_; }

 private:
  bool read_header(std::string_view line, std::size_t required);
  void take_aliases(std::vector<std::size_t>& unknown);
  void refuse_lookalikes(std::span<const std::size_t> unknown) const;
  void note_unnamed_columns();
  void use_decimal_point(std::size_t column);
  void check_decimal_marks() const;

  LineReader lines_;
  std::span<const CsvColumn> columns_;
  std::vector<std::optional<std::size_t>> positions_;
  std::size_t width_ = 0;
  char separator_ = ',';
  std::vector<std::string> cells_;
  // Positions without a heading, until a cell there holds something.
  std::vector<std::size_t> unnamed_;
  Notes notes_;

  // Where each way of writing a number was first seen.
  std::optional<std::string> doubtful_comma_;
  std::optional<std::string> doubtful_point_;
  std::optional<std::string> decimal_comma_;
  std::optional<std::string> decimal_point_;
};

}  // namespace gridcube
