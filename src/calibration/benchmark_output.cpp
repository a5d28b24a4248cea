#include "calibration/benchmark_output.hpp"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "gridcube/core/error.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::calibration {
namespace {

bool is_rank_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// Open MPI's tag, like `[1,0]<stdout>:`, comes again wherever a line was written in pieces.
std::string without_output_tags(std::string_view line) {
  constexpr std::string_view tag = "<stdout>:";
  std::size_t end = line.find(tag);
  if (end == std::string_view::npos) return std::string(line);
  std::string text;
  while (end != std::string_view::npos) {
    line.remove_prefix(end + tag.size());
    end = line.find(tag);
    text += line.substr(0, end == std::string_view::npos ? end : line.rfind('[', end));
  }
  return text;
}

// Slurm's label is `0: `, Hydra's `[0] `, and Cray PALS's `host 0: `.
std::string_view without_rank_label(std::string_view line) {
  line = trim(line);
  if (line.starts_with('#')) return line;
  const std::size_t end = line.find_first_of(":]");
  if (end == std::string_view::npos) return line;
  const std::string_view label = line.substr(0, end);
  const std::string_view rest = line.substr(end + 1);
  if (line[end] == ']')
    return label.starts_with('[') && is_rank_number(label.substr(1)) ? trim(rest) : line;
  const std::vector<std::string_view> words = cells_of(label);
  const bool labelled = !words.empty() && words.size() <= 2 && is_rank_number(words.back()) &&
                        (rest.empty() || rest.starts_with(' ') || rest.starts_with('\t'));
  return labelled ? trim(rest) : line;
}

}  // namespace

std::optional<std::size_t> TableLayout::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      columns, [&](const std::string& column) { return column.ends_with(name); });
  if (found == columns.end()) return std::nullopt;
  return found - columns.begin();
}

void BenchmarkTable::skip(std::string_view why) {
  if (why_skipped.empty()) why_skipped = why;
}

std::string OutputState::place() const { return fmt::format("{}:{}", output.file, line); }

BenchmarkTable& OutputState::open_table(BenchmarkSuite suite, std::string_view name) {
  in_table = true;
  output.tables.push_back({.suite = suite, .name = std::string(name), .place = place()});
  return output.tables.back();
}

BenchmarkTable* OutputState::table_of(BenchmarkSuite suite) {
  return in_table && output.tables.back().suite == suite ? &output.tables.back() : nullptr;
}

BenchmarkTable* OutputState::name_columns(BenchmarkSuite suite, std::vector<std::string> columns) {
  if (!in_table) open_table(suite, "").skip("the title is missing");
  BenchmarkTable& table = output.tables.back();
  if (!table.why_skipped.empty()) return nullptr;
  if (table.suite != suite || (table.layout && table.layout->columns != columns)) {
    throw bad_input(
        "these columns do not belong to the table that starts at {}, so the output of two "
        "programs is mixed.\nGive each run a file of its own.",
        table.place);
  }
  if (table.layout) return nullptr;
  table.layout = TableLayout{.columns = std::move(columns)};
  return &table;
}

std::vector<std::string_view> cells_of(std::string_view line) {
  constexpr std::string_view blanks = " \t";
  std::vector<std::string_view> cells;
  for (std::size_t begin = line.find_first_not_of(blanks); begin != std::string_view::npos;) {
    const std::size_t end = line.find_first_of(blanks, begin);
    cells.push_back(line.substr(begin, end - begin));
    begin = line.find_first_not_of(blanks, end);
  }
  return cells;
}

BenchmarkOutput parse_benchmark_output(const std::string& file, std::string_view text) {
  OutputState state{.output = {.file = file}};
  // A table that was copied from a web page has no-break spaces.
  const std::string plain = absl::StrReplaceAll({text.data(), text.size()}, {{"\u00a0", " "}});
  for (const auto tagged : absl::StrSplit(plain, '\n')) {
    const std::string untagged = without_output_tags({tagged.data(), tagged.size()});
    const std::string_view line = without_rank_label(untagged);
    ++state.line;
    try {
      if (!read_osu_heading(line, state) && !read_imb_heading(line, state))
        read_table_row(line, state);
    } catch (const Error& error) {
      throw error.at(state.place());
    }
  }
  if (state.imb.running) state.output.unfinished = true;
  return std::move(state.output);
}

}  // namespace gridcube::calibration
