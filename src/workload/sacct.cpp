// `sacct --parsable2`: fields split by bars, with no quoting.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/line_reader.hpp"
#include "gridcube/core/dates.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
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
  return cell.empty() || std::isdigit(static_cast<unsigned char>(cell[0])) == 0;
}

// Local times are taken as they are written, since the dump does not name its zone.
Time parse_sacct_time(std::string_view text) {
  return looks_like_date(text) ? TimeZone("UTC").parse(text, std::nullopt) : parse_duration(text);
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
    // A field of --format may carry a width, as in JobName%40.
    for (const std::string_view name :
         options.columns.empty() ? Cells{} : split(options.columns, ',')) {
      names_.push_back(lower_case(name.substr(0, name.find('%'))));
    }
  }

  Trace read(std::int64_t limit) {
    while (const auto line = lines_.next()) {
      cells_ = split_bars(*line);
      const bool blank = line->find_first_not_of("| \t") == std::string_view::npos;
      if (blank || (cells_.size() == 1 && partitions_.empty()) || take_header()) continue;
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
  bool take_header() {
    if (std::ranges::count(cells_, "submit", lower_case) == 0 ||
        std::ranges::any_of(cells_, looks_like_date))
      return false;
    names_.clear();
    for (const std::string_view cell : cells_) names_.push_back(lower_case(cell));
    if (names_.back().empty()) names_.pop_back();
    return true;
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
  Cells cells_;
  std::set<std::string, std::less<>> partitions_;
  Trace trace_;
};

}  // namespace

Trace read_sacct(const std::filesystem::path& file, const TraceOptions& options,
                 std::int64_t limit) {
  return SacctReader(file, options).read(limit);
}

}  // namespace gridcube
