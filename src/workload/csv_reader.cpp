#include "workload/csv_reader.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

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

bool is_word_break(char letter) {
  return std::string_view(" _-.([])").find(letter) != std::string_view::npos;
}

std::string squeezed(std::string name) {
  std::erase_if(name, is_word_break);
  return name;
}

bool lists(std::string_view words, std::string_view word) {
  return !word.empty() && std::ranges::count(split(words, ' '), word) > 0;
}

bool looks_like(std::string name, const CsvColumn& column) {
  const bool is_label = column.hints.empty();
  if (!is_label && lists(column.aliases, squeezed(name))) return true;
  std::ranges::replace_if(name, is_word_break, ' ');
  const std::vector<std::string_view> words = split(name, ' ');
  if (words.empty() || words[0].empty()) return false;
  if (words[0][0] == column.name[0] && nearest(words[0], std::array{column.name})) return true;
  const auto names_it = [&](std::string_view word) {
    return word == column.name || lists(column.aliases, word);
  };
  return !is_label && (lists(column.hints, words[0]) || std::ranges::any_of(words, names_it));
}

// `1,234` is a decimal in much of the world and a thousand in the rest.
bool could_group_thousands(std::string_view number, std::size_t mark) {
  const std::size_t digits_end =
      std::min(number.find_first_not_of("0123456789", mark + 1), number.size());
  return digits_end - mark == 4 && mark >= 1 && mark <= 3 && number[0] != '0';
}

}  // namespace

CsvReader::CsvReader(const std::filesystem::path& file, std::span<const CsvColumn> columns,
                     std::size_t required)
    : lines_(file), columns_(columns), positions_(columns.size()) {
  constexpr int longest_title = 100;
  for (int skipped = 0; skipped < longest_title; ++skipped) {
    const auto line = lines_.next();
    if (!line) break;
    if (read_header(*line, required)) return;
  }
  std::vector<std::string_view> names;
  for (const CsvColumn& column : columns) names.push_back(column.name);
  throw bad_input("{} has no header line with the column `{}`.\nStart it with a line like: {}",
                  lines_.name(), names[required], fmt::join(names, ","));
}

bool CsvReader::read_header(std::string_view line, std::size_t required) {
  const auto names_required = [&](char separator) {
    return split_cells(line, separator, cells_) &&
           std::ranges::find(cells_, columns_[required].name, column_name) != cells_.end();
  };

  const auto* separator = std::ranges::find_if(cell_separators, names_required);
  if (separator == cell_separators.end()) return false;
  separator_ = *separator;
  width_ = cells_.size();

  std::vector<std::size_t> unknown;
  for (std::size_t position = 0; position < width_; ++position) {
    const std::string name = column_name(cells_[position]);
    const auto known = std::ranges::find(columns_, name, &CsvColumn::name);
    if (known == columns_.end()) {
      unknown.push_back(position);
    } else if (std::exchange(positions_[known - columns_.begin()], position)) {
      throw bad_input("{}: the column `{}` is there twice.\nRemove one.", lines_.place(), name);
    }
  }
  take_aliases(unknown);
  refuse_lookalikes(unknown);
  std::vector<std::string> ignored;
  for (const std::size_t position : unknown) {
    if (trim(cells_[position]).empty()) {
      unnamed_.push_back(position);
    } else {
      ignored.push_back(quote(trim(cells_[position])));
    }
  }
  if (!ignored.empty())
    notes_.push_back(fmt::format("columns ignored: {}", fmt::join(ignored, ", ")));
  return true;
}

// Where two columns could stand for a missing one, neither does.
void CsvReader::take_aliases(std::vector<std::size_t>& unknown) {
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    const auto is_alias = [&](std::size_t position) {
      return lists(columns_[column].aliases, squeezed(column_name(cells_[position])));
    };
    if (has(column) || std::ranges::count_if(unknown, is_alias) != 1) continue;
    const auto alias = std::ranges::find_if(unknown, is_alias);
    positions_[column] = *alias;
    notes_.push_back(fmt::format("the column {} is read as `{}`", quote(trim(cells_[*alias])),
                                 columns_[column].name));
    unknown.erase(alias);
  }
}

// Other columns are the user's own, but one that was meant as ours would lose its values.
void CsvReader::refuse_lookalikes(std::span<const std::size_t> unknown) const {
  for (const std::size_t position : unknown) {
    const std::string name = column_name(cells_[position]);
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (has(column) || !looks_like(name, columns_[column])) continue;
      throw bad_input(
          "{}: the column {} is unknown, and there is no `{}`.\nName it `{}`, or something unlike "
          "that.",
          lines_.place(), quote(cells_[position]), columns_[column].name, columns_[column].name);
    }
  }
}

void CsvReader::note_unnamed_columns() {
  std::erase_if(unnamed_, [&](std::size_t position) {
    if (position >= cells_.size() || trim(cells_[position]).empty()) return false;
    notes_.push_back(fmt::format("column {} has no name, and is ignored", position + 1));
    return true;
  });
}

bool CsvReader::next() {
  const auto filled = [](const std::string& cell) { return !trim(cell).empty(); };
  while (const auto line = lines_.next()) {
    if (trim(*line).starts_with('#')) continue;
    split_row(lines_, *line, separator_, cells_);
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
    note_unnamed_columns();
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
