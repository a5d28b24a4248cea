#include "workload/csv_reader.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "gridcube/core/limits.hpp"
#include "gridcube/core/text.hpp"
#include "workload/cells.hpp"

namespace gridcube {
namespace {

// `Submit_s` and `submit (s)` are `submit`. Any other unit is kept, and so refused as unknown.
std::string column_name(std::string_view cell) {
  std::string name = lower_case(trim(cell));
  for (const std::string_view seconds : {"_s", " (s)", " [s]"}) {
    if (name.ends_with(seconds)) name.resize(name.size() - seconds.size());
  }
  return name;
}

// `1,234` is a decimal in much of the world and a thousand in the rest.
bool could_group_thousands(std::string_view number, std::size_t mark) {
  const std::size_t digits_end =
      std::min(number.find_first_not_of("0123456789", mark + 1), number.size());
  return digits_end - mark == 4 && mark >= 1 && mark <= 3 && number[0] != '0';
}

}  // namespace

CsvReader::CsvReader(const std::filesystem::path& file, std::span<const std::string_view> columns,
                     std::size_t required)
    : lines_(file), columns_(columns), positions_(columns.size()) {
  constexpr int longest_title = 100;
  for (int skipped = 0; skipped < longest_title; ++skipped) {
    const auto line = lines_.next();
    if (!line) break;
    if (read_header(*line, required)) return;
  }
  throw bad_input("{} has no header line with the column `{}`.\nStart it with a line like: {}",
                  lines_.name(), columns[required], fmt::join(columns, ","));
}

bool CsvReader::read_header(std::string_view line, std::size_t required) {
  const auto names_required = [&](char separator) {
    return split_cells(line, separator, cells_) &&
           std::ranges::find(cells_, columns_[required], column_name) != cells_.end();
  };

  const auto* separator = std::ranges::find_if(cell_separators, names_required);
  if (separator == cell_separators.end()) return false;
  separator_ = *separator;
  width_ = cells_.size();

  for (std::size_t position = 0; position < width_; ++position) {
    const std::string name = column_name(cells_[position]);
    const auto known = std::ranges::find(columns_, name);
    if (known == columns_.end()) {
      // Other columns are the user's own, but a misspelt one would silently lose its values.
      const auto meant = nearest(name.substr(0, name.find_first_of(" _([")), columns_);
      if (meant && meant->front() == name[0]) {
        throw bad_input("{}: the column {} is unknown.\nName it `{}`, or something unlike that.",
                        lines_.place(), quote(cells_[position]), *meant);
      }
    } else if (std::exchange(positions_[known - columns_.begin()], position)) {
      throw bad_input("{}: the column `{}` is there twice.\nRemove one.", lines_.place(), name);
    }
  }
  return true;
}

bool CsvReader::next() {
  const auto filled = [](const std::string& cell) { return !trim(cell).empty(); };
  while (const auto line = lines_.next()) {
    if (trim(*line).starts_with('#')) continue;
    if (!split_cells(*line, separator_, cells_)) {
      const std::string opened = lines_.place();
      std::string row(*line);
      for (bool closed = false; !closed;) {
        const auto more = lines_.next();
        if (!more || row.size() > limits::line_bytes / 64) {
          throw bad_input("{}: a quoted cell is not closed.\nWrite a quote inside one as \"\".",
                          opened);
        }
        closed = split_cells(row.append("\n").append(*more), separator_, cells_);
      }
    }
    if (std::ranges::none_of(cells_, filled)) continue;
    if (const std::string label = lower_case(trim(cells_[0]));
        label == "total" || label == "totals" || label == "sum") {
      throw bad_input(
          "{}: this looks like a row of totals.\nRemove it, or rename it if it is data.",
          lines_.place());
    }
    while (cells_.size() > width_ && !filled(cells_.back())) cells_.pop_back();
    const auto lacks = [&](auto position) { return position && *position >= cells_.size(); };
    if (cells_.size() > width_ || std::ranges::any_of(positions_, lacks)) {
      throw bad_input(
          "{}: the row has {} cells, but the header has {}.\nGive each column one cell.",
          lines_.place(), cells_.size(), width_);
    }
    return true;
  }
  check_decimal_marks();
  return false;
}

std::string_view CsvReader::text(std::size_t column) const {
  return has(column) ? trim(cells_[*positions_[column]]) : std::string_view{};
}

void CsvReader::use_decimal_point(std::size_t column) {
  std::string& cell = cells_[*positions_[column]];
  const std::string_view number = trim(cell);
  const auto note = [&](std::optional<std::string>& first) {
    if (!first) first = fmt::format("{}: {}", lines_.place(), quote(number));
  };
  const std::size_t comma = number.find(',');
  if (const std::size_t point = number.find('.'); point != std::string_view::npos) {
    // Only those who write decimal commas, and so separate by semicolons, group with points.
    note(separator_ == ';' && could_group_thousands(number, point) ? doubtful_point_
                                                                   : decimal_point_);
  } else if (comma != std::string_view::npos && comma == number.rfind(',')) {
    note(could_group_thousands(number, comma) ? doubtful_comma_ : decimal_comma_);
    std::ranges::replace(cell, ',', '.');
  }
}

void CsvReader::check_decimal_marks() const {
  if (decimal_comma_ && decimal_point_) {
    throw bad_input("{} has a decimal comma, but {} has a point.\nUse one mark throughout.",
                    *decimal_comma_, *decimal_point_);
  }
  const auto& doubtful = doubtful_comma_ && !decimal_comma_ ? doubtful_comma_ : doubtful_point_;
  if (doubtful && !(doubtful == doubtful_point_ && decimal_point_)) {
    throw bad_input(
        "{} could have a decimal mark or a thousands mark.\n"
        "Separate cells by commas, and write decimals with a point and thousands with no mark.",
        *doubtful);
  }
}

}  // namespace gridcube
