#include "workload/sacct_rows.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "gridcube/core/text.hpp"
#include "workload/cells.hpp"

namespace gridcube::sacct {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::array name_fields{Field::cluster, Field::partition, Field::user};

void split_at(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  for (std::size_t begin = 0, end = 0; end != npos; begin = end + 1) {
    end = line.find(separator, begin);
    const std::string_view cell = trim(line.substr(begin, end - begin));
    if (separator != ' ' || !cell.empty()) cells.push_back(cell);
  }
}

bool starts_with_digit(std::string_view text) {
  text = trim(text);
  return !text.empty() && text[0] >= '0' && text[0] <= '9';
}

bool is_time(std::string_view cell) { return starts_with_digit(cell) && fits(Shape::time, cell); }

// Every job and step has a number in these fields.
bool lacks_number(const Column& column, std::string_view cell) {
  constexpr std::array numbered{Field::submit, Field::elapsed, Field::elapsed_raw, Field::nnodes,
                                Field::ncpus};
  return std::ranges::count(numbered, column.field) > 0 && cell.find_first_of("0123456789") == npos;
}

void put(Row& row, const Column& column, std::string_view cell) {
  if (column.field) row.cells[static_cast<std::size_t>(*column.field)] = cell;
}

// A row has numbers, whatever its job is called, and other tables have `submit` and `user` too.
bool are_headings(const std::vector<std::string>& cells, char separator) {
  if (std::ranges::any_of(cells, starts_with_digit)) return false;
  int known = 0;
  bool only_in_sacct = separator == '|';
  for (const std::string& cell : cells) {
    const Column column = column_named(cell);
    known += column.field ? 1 : 0;
    only_in_sacct = only_in_sacct || column.shape == Shape::id || column.shape == Shape::tres ||
                    (column.shape == Shape::number && column.field);
  }
  return only_in_sacct && known >= (separator == ' ' ? 3 : 2);
}

}  // namespace

std::optional<char> header_separator(std::string_view line) {
  if (starts_with_digit(line)) return std::nullopt;
  const std::string lower = lower_case(line);
  if (lower.find("submit") == npos && lower.find("jobid") == npos && lower.find("elapsed") == npos)
    return std::nullopt;
  std::vector<std::string> cells;
  for (const char separator : cell_separators) {
    if (split_cells(line, separator, cells) && are_headings(cells, separator)) return separator;
  }
  if (line.find_first_of(cell_separators) != npos) return std::nullopt;
  std::vector<std::string_view> words;
  split_at(line, ' ', words);
  return are_headings({words.begin(), words.end()}, ' ') ? std::optional{' '} : std::nullopt;
}

RowReader::RowReader(const std::filesystem::path& file, std::string_view columns)
    : file_(file), given_columns_(columns), lines_(file) {
  if (!columns.empty()) name_columns(split(columns, ','));
}

const Row* RowReader::next() {
  if (!read_row()) return nullptr;
  return readings_.size() == 1 ? readings_.data() : &likeliest_reading();
}

void RowReader::add_notes(Notes& notes) const {
  if (!unused_fields_.empty())
    notes.push_back(fmt::format("fields ignored: {}", fmt::join(unused_fields_, ", ")));
  note_count(notes, "lines ignored as titles or as the rest of a job's free text",
             lines_passed_over_);
}

bool RowReader::read_row() {
  while (const auto line = lines_.next()) {
    if (line->find_first_not_of("|,;\" \t") == npos || take_header(*line) || take_rule(*line))
      continue;
    split_line(*line);
    if (is_outside_rows()) {
      ++lines_passed_over_;
      continue;
    }
    if (columns_.empty()) {
      throw bad_input(
          "{}: this dump has no header.\nName its fields with --columns, like "
          "JobID,Submit,Elapsed,NNodes.",
          lines_.place());
    }
    if (!has_begun_ && !has_header_)
      ends_with_separator_ = cells_.size() > columns_.size() && cells_.back().empty();
    has_begun_ = true;
    find_readings();
    if (readings_.empty()) join_broken_row(*line);
    return true;
  }
  return false;
}

void RowReader::name_columns(const Cells& headings) {
  columns_.clear();
  for (const std::string_view heading : headings) {
    const Column& column = columns_.emplace_back(column_named(heading));
    if (column.field || heading.empty()) continue;
    if (const std::string name = quote(column.heading);
        std::ranges::count(unused_fields_, name) == 0)
      unused_fields_.push_back(name);
  }
  has_free_text_ = std::ranges::count(columns_, Shape::free_text, &Column::shape) > 0;
}

// Dumps that were joined together repeat it.
bool RowReader::take_header(std::string_view line) {
  const auto separator = header_separator(line);
  if (!separator) return false;
  // A line of a job's script may have such words too.
  if (has_begun_ && has_free_text_ && *separator == ' ' && separator_ != ' ') return false;
  separator_ = *separator;
  has_header_ = true;
  is_quoted_ = separator_ != ' ' && (separator_ != '|' || line.starts_with('"'));
  spans_.clear();
  split_line(line);
  ends_with_separator_ = cells_.back().empty();
  if (ends_with_separator_) cells_.pop_back();
  name_columns(cells_);
  return true;
}

// The dashes under a fixed-width header show where each column is.
bool RowReader::take_rule(std::string_view line) {
  if (separator_ != ' ' || line.find_first_not_of("- ") != npos) return false;
  split_at(line, ' ', cells_);
  if (cells_.size() != columns_.size()) {
    throw bad_input(
        "{}: the dashes mark {} columns, but the header names {}.\nMake the dump with sacct "
        "--parsable2.",
        lines_.place(), cells_.size(), columns_.size());
  }
  spans_.clear();
  for (const std::string_view dashes : cells_)
    spans_.push_back({static_cast<std::size_t>(dashes.data() - line.data()), dashes.size()});
  return true;
}

void RowReader::split_line(std::string_view line) {
  if (!spans_.empty()) {
    split_fixed_width(line);
  } else if (is_quoted_) {
    split_quoted(line);
  } else {
    split_at(line, separator_, cells_);
  }
}

void RowReader::split_fixed_width(std::string_view line) {
  cells_.clear();
  for (const auto [begin, size] : spans_) {
    const std::size_t end = begin + size;
    const std::string_view cell = trim(line.substr(std::min(begin, line.size()), size));
    const bool overflows = end < line.size() && line[end] != ' ';
    if (overflows || (cell.empty() && lacks_number(columns_[cells_.size()], cell))) {
      throw bad_input(
          "{}: the line does not keep to the columns of its header, as happens with a line break "
          "in free text.\nMake the dump with sacct --parsable2.",
          lines_.place());
    }
    cells_.push_back(cell);
  }
}

void RowReader::split_quoted(std::string_view line) {
  split_row(lines_, line, separator_, unquoted_);
  cells_.clear();
  for (const std::string& cell : unquoted_) cells_.push_back(trim(cell));
}

// A title above the rows, or what follows a line break in the last field.
bool RowReader::is_outside_rows() const {
  if (columns_.empty()) return std::ranges::count_if(cells_, starts_with_digit) < 3;
  if (!has_begun_) return cells_.size() == 1;
  if (is_quoted_ || separator_ == ' ' || columns_.back().shape != Shape::free_text) return false;
  const bool starts_with_id = columns_[0].shape == Shape::id && fits(Shape::id, cells_[0]);
  return cells_.size() == 1 || !(starts_with_id || std::ranges::any_of(cells_, is_time));
}

void RowReader::find_readings() {
  readings_.clear();
  const bool may_have_surplus = has_free_text_ && separator_ != ' ';
  if (cells_.size() > columns_.size() && cells_.back().empty() &&
      (ends_with_separator_ || !may_have_surplus || is_quoted_))
    cells_.pop_back();
  Row row{.is_fixed_width = separator_ == ' '};
  if (cells_.size() == columns_.size()) {
    // Free text with both bars and a line break can fill the columns by chance.
    if (may_have_surplus && !is_quoted_ && first_without_number()) return;
    for (std::size_t i = 0; i < cells_.size(); ++i) put(row, columns_[i], cells_[i]);
    readings_.push_back(row);
  } else if (cells_.size() > columns_.size() && may_have_surplus) {
    int steps_left = 100'000;
    share_surplus(0, 0, row, steps_left);
    if (steps_left <= 0) {
      throw bad_input(
          "{}: free text holds too many separators to tell the fields apart.\nLeave such fields "
          "as Comment and SubmitLine out of sacct's --format.",
          lines_.place());
    }
  }
}

std::optional<std::size_t> RowReader::first_without_number() const {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const bool may_be_unset = columns_[i].field != Field::submit && is_unset(cells_[i]);
    if (lacks_number(columns_[i], cells_[i]) && !may_be_unset) return i;
  }
  return std::nullopt;
}

Error RowReader::misfit() const {
  if (const auto at = cells_.size() == columns_.size() ? first_without_number() : std::nullopt) {
    return bad_input("{}: {} is no value for {}.\nCheck the header or --columns.", lines_.place(),
                     quote(cells_[*at]), columns_[*at].heading);
  }
  return bad_input(
      "{}: the line has {} fields, but there are {} columns.\nCheck that the dump is whole, and "
      "that its header or --columns names each field.",
      lines_.place(), cells_.size(), columns_.size());
}

// Tries each way of giving the surplus cells to the free text from `column` on.
void RowReader::share_surplus(std::size_t column, std::size_t cell, Row& row, int& steps_left) {
  const auto is_text = [&](std::size_t at) {
    return at < columns_.size() && columns_[at].shape == Shape::free_text;
  };
  // Of neighbouring texts, it does not matter which had the separators.
  for (; column < columns_.size() && (!is_text(column) || is_text(column + 1)); ++column, ++cell) {
    if (!fits(columns_[column].shape, cells_[cell]) || lacks_number(columns_[column], cells_[cell]))
      return;
    put(row, columns_[column], cells_[cell]);
  }
  const std::size_t surplus = (cells_.size() - cell) - (columns_.size() - column);
  if (column == columns_.size()) {
    if (surplus == 0 && std::ranges::count(readings_, row) == 0) readings_.push_back(row);
    return;
  }
  for (std::size_t taken = 0; taken <= surplus && --steps_left > 0; ++taken)
    share_surplus(column + 1, cell + 1 + taken, row, steps_left);
}

// Free text with a line break spreads its row over several lines.
void RowReader::join_broken_row(std::string_view line) {
  const Error mismatch = misfit();
  if (!has_free_text_ || is_quoted_ || separator_ == ' ') throw Error(mismatch);
  constexpr int most_lines = 1000;
  joined_ = line;
  for (int added = 0; readings_.empty(); ++added) {
    const auto more = lines_.next();
    if (!more || added == most_lines || joined_.size() > limits::line_bytes / 16)
      throw Error(mismatch);
    // A row that was cut short must not swallow the next as its text.
    split_line(*more);
    const bool is_row = cells_.size() >= columns_.size() && columns_[0].shape != Shape::free_text &&
                        fits(columns_[0].shape, cells_[0]) && std::ranges::any_of(cells_, is_time);
    if (is_row || header_separator(*more) == separator_) throw Error(mismatch);
    split_line(joined_.append("\n").append(*more));
    find_readings();
  }
}

RowReader::Names RowReader::names_in_clear_rows() const {
  Names names;
  for (RowReader again(file_, given_columns_); again.read_row();) {
    if (again.readings_.size() > 1) continue;
    for (const Field field : name_fields) {
      if (const auto name = again.readings_[0][field]) names.emplace(field, *name);
    }
  }
  return names;
}

// The one with the most clusters, partitions and users that the rest of the dump has too.
const Row& RowReader::likeliest_reading() {
  if (!clear_names_) clear_names_ = names_in_clear_rows();
  const auto known_names = [&](const Row& row) {
    return std::ranges::count_if(name_fields, [&](Field field) {
      return row[field] && clear_names_->contains({field, std::string(*row[field])});
    });
  };
  const Row& best = *std::ranges::max_element(readings_, {}, known_names);
  if (std::ranges::count(readings_, known_names(best), known_names) > 1) {
    throw bad_input(
        "{}: free text holds a `{}`, and the line can be read in {} ways.\nKeep at most one such "
        "field as JobName, Constraints or Comment in sacct's --format.",
        lines_.place(), separator_, readings_.size());
  }
  return best;
}

}  // namespace gridcube::sacct
