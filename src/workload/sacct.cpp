// `sacct --parsable2`: fields split by bars with no quoting, or the same saved from a spreadsheet.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/line_reader.hpp"
#include "gridcube/core/dates.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "workload/cells.hpp"
#include "workload/trace_formats.hpp"

namespace gridcube {
namespace {

using Cells = std::vector<std::string_view>;

Cells split_bars(std::string_view line) {
  Cells cells;
  for (std::size_t begin = 0, end = 0; end != std::string_view::npos; begin = end + 1) {
    end = line.find('|', begin);
    cells.push_back(trim(line.substr(begin, end - begin)));
  }
  return cells;
}

bool is_unset(std::string_view cell) {
  constexpr auto words = std::to_array<std::string_view>(
      {"", "unknown", "none", "unlimited", "partition_limit", "invalid"});
  return (cell.empty() || std::isalpha(static_cast<unsigned char>(cell[0])) != 0) &&
         std::ranges::count(words, lower_case(cell)) > 0;
}

// `Job ID` and `JobID%40` are `jobid`.
std::string field_name(std::string_view cell) {
  std::string name = lower_case(trim(cell.substr(0, cell.find('%'))));
  std::erase_if(name, [](char letter) { return letter == ' ' || letter == '_'; });
  return name;
}

// Local times are taken as they are written, since the dump does not name its zone.
Time parse_sacct_time(std::string_view text) {
  if (looks_like_date(text)) return TimeZone("UTC").parse(text, std::nullopt);
  const Time time = parse_duration(text);
  if (may_be_day_number(text)) throw day_number_error(text);
  return time;
}

Duration parse_sacct_duration(std::string_view text) {
  const bool minutes_and_seconds =
      std::ranges::count(text, ':') == 1 && text.find('-') == std::string_view::npos;
  return parse_duration(minutes_and_seconds ? fmt::format("0:{}", text) : std::string(text));
}

// Large counts are shortened, as in `1.50K`.
std::int64_t parse_sacct_count(std::string_view text) {
  if (!text.ends_with('K') && !text.ends_with('M')) return parse_whole(text, 0, INT32_MAX);
  const double number = std::min(parse_non_negative(text.substr(0, text.size() - 1)), 1e6);
  return std::llround(number * (text.ends_with('K') ? 1024 : 1024 * 1024));
}

class SacctReader {
 public:
  SacctReader(const std::filesystem::path& file, const TraceOptions& options)
      : lines_(file), options_(options) {
    for (const std::string_view name :
         options.columns.empty() ? Cells{} : split(options.columns, ',')) {
      names_.push_back(field_name(name));
    }
  }

  Trace read(std::int64_t limit) {
    while (const auto line = lines_.next()) {
      if (line->find_first_not_of("|,;\" \t") == std::string_view::npos || take_header(*line))
        continue;
      split_row(*line);
      const bool is_title =
          partitions_.empty() && (cells_.size() == 1 || (names_.empty() && !looks_like_job()));
      if (is_title) continue;
      try {
        fit_cells();
        if (std::ssize(trace_.jobs) < limit) add_job();
      } catch (const Error& error) {
        throw error.at(lines_.place());
      }
    }
    const bool none_taken =
        !options_.partitions.empty() && trace_.jobs.empty() && trace_.skipped.empty();
    if (none_taken || (options_.partitions.empty() && partitions_.size() > 1)) {
      throw bad_input(
          "{} has jobs of the partitions {}.\nChoose with --partition NAME, NAME+NAME or all.",
          lines_.name(), fmt::join(partitions_, ", "));
    }
    trace_.checksum = lines_.checksum();
    return std::move(trace_);
  }

 private:
  // Dumps that were joined together repeat it.
  bool take_header(std::string_view line) {
    const auto separator = sacct_header_separator(line);
    if (!separator) return false;
    separator_ = *separator;
    is_quoted_ = separator_ != '|' || line.starts_with('"');
    split_row(line);
    names_.clear();
    for (const std::string_view cell : cells_) names_.push_back(field_name(cell));
    if (names_.back().empty()) names_.pop_back();
    return true;
  }

  void split_row(std::string_view line) {
    if (!is_quoted_) {
      cells_ = split_bars(line);
      return;
    }
    if (!split_cells(line, separator_, unquoted_))
      throw bad_input("{}: a quoted cell is not closed.", lines_.place());
    cells_.clear();
    for (const std::string& cell : unquoted_) cells_.push_back(trim(cell));
  }

  bool looks_like_job() const {
    return std::ranges::count_if(cells_, [](std::string_view cell) {
             return !cell.empty() && std::isdigit(static_cast<unsigned char>(cell[0])) != 0;
           }) >= 3;
  }

  void fit_cells() {
    if (names_.empty())
      throw bad_input(
          "this dump has no header with Submit.\nName its fields with --columns, like "
          "JobID,Submit,Elapsed,NNodes.");
    if (cells_.size() > names_.size() && cells_.back().empty()) cells_.pop_back();
    // A job's name may itself hold bars.
    const auto name = std::ranges::find(names_, "jobname");
    if (cells_.size() > names_.size() && name != names_.end()) {
      const auto first = cells_.begin() + (name - names_.begin());
      cells_.erase(first, first + std::ssize(cells_) - std::ssize(names_));
    }
    if (cells_.size() != names_.size())
      throw bad_input("the line has {} fields, but there are {} columns.", cells_.size(),
                      names_.size());
  }

  // The first of these columns that the dump has.
  std::optional<std::string_view> cell(std::initializer_list<std::string_view> wanted) const {
    for (const std::string_view name : wanted) {
      if (const auto found = std::ranges::find(names_, name); found != names_.end())
        return cells_[found - names_.begin()];
    }
    return std::nullopt;
  }

  template <class Parse>
  auto value(std::initializer_list<std::string_view> wanted, Parse parse) const
      -> std::optional<decltype(parse(""))> {
    const auto text = cell(wanted);
    if (!text || is_unset(*text)) return std::nullopt;
    return parse(*text);
  }

  bool is_chosen(std::string_view partition) const {
    const Cells chosen = split(options_.partitions, '+');
    return options_.partitions.empty() || options_.partitions == "all" ||
           std::ranges::count(chosen, partition) > 0;
  }

  void add_job() {
    const std::string_view id = cell({"jobid", "jobidraw"}).value_or("");
    // A step repeats its job's usage.
    if (id.find('.') != std::string_view::npos) return;
    const auto nodes = {std::string_view("nnodes"), std::string_view("allocnodes"),
                        std::string_view("reqnodes")};
    const auto cpus = {std::string_view("ncpus"), std::string_view("alloccpus"),
                       std::string_view("reqcpus")};
    const auto width = options_.counts_cpus ? cpus : nodes;
    if (!cell({"submit"}) || !cell(width) ||
        !(cell({"elapsed", "elapsedraw"}) || (cell({"start"}) && cell({"end"})))) {
      throw bad_input(
          "the dump needs the fields Submit, {} and Elapsed.\nAdd them to sacct's --format, or "
          "change --unit.",
          options_.counts_cpus ? "NCPUS" : "NNodes");
    }
    const auto submit = value({"submit"}, parse_sacct_time);
    const auto start = value({"start"}, parse_sacct_time);
    const auto end = value({"end"}, parse_sacct_time);
    if (!submit)
      throw bad_input("{} is not a submit time.\nCheck --columns.", quote(*cell({"submit"})));
    const std::string_view partition = cell({"partition"}).value_or("");
    // A job that is still waiting may name several.
    if (partition.find(',') == std::string_view::npos) partitions_.emplace(partition);
    if (!is_chosen(partition)) return;
    if ((cell({"end"}) && !end) || cell({"state"}) == "RUNNING") {
      ++trace_.skipped["no end yet"];
      return;
    }

    Job job{.id = id.empty() ? std::to_string(trace_.jobs.size()) : std::string(id),
            .submit = *submit,
            .run = value({"elapsedraw", "elapsed"}, parse_sacct_duration)
                       .value_or(start && end ? *end - *start : Duration{}),
            .limit = value({"timelimit"}, parse_sacct_duration),
            .width = value(width, parse_sacct_count).value_or(0),
            .user = std::string(cell({"user", "uid"}).value_or("")),
            .site = std::string(cell({"cluster"}).value_or(""))};
    if (const auto minutes = value({"timelimitraw"}, parse_non_negative))
      job.limit = from_seconds(*minutes * 60);
    if (start && *start >= *submit) job.wait = *start - *submit;
    add_if_usable(trace_, std::move(job));
  }

  LineReader lines_;
  const TraceOptions& options_;
  std::vector<std::string> names_;
  char separator_ = '|';
  bool is_quoted_ = false;
  std::vector<std::string> unquoted_;
  Cells cells_;
  std::set<std::string, std::less<>> partitions_;
  Trace trace_;
};

}  // namespace

std::optional<char> sacct_header_separator(std::string_view line) {
  if (lower_case(line).find("submit") == std::string::npos) return std::nullopt;
  constexpr auto own_fields = std::to_array<std::string_view>(
      {"jobid", "jobidraw", "elapsed", "elapsedraw", "nnodes", "ncpus", "allocnodes", "alloccpus"});
  std::vector<std::string> cells;
  for (const char separator : cell_separators) {
    if (!split_cells(line, separator, cells) || std::ranges::any_of(cells, looks_like_date))
      continue;
    std::ranges::transform(cells, cells.begin(), field_name);
    const bool is_sacct =
        separator == '|' || std::ranges::find_first_of(cells, own_fields) != cells.end();
    if (is_sacct && std::ranges::count(cells, "submit") > 0) return separator;
  }
  return std::nullopt;
}

Trace read_sacct(const std::filesystem::path& file, const TraceOptions& options,
                 std::int64_t limit) {
  return SacctReader(file, options).read(limit);
}

}  // namespace gridcube
