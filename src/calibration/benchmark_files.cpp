#include "calibration/benchmark_files.hpp"

#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <set>

#include "calibration/benchmark_placement.hpp"
#include "calibration/repeats.hpp"
#include "core/line_reader.hpp"
#include "gridcube/core/error.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::calibration {
namespace {

struct GivenFile {
  std::string_view path;
  FilePlacement placement;
};

// Each file once, by whatever names it was given.
std::vector<GivenFile> distinct_files(const BenchmarkFiles& given) {
  std::vector<GivenFile> files;
  std::map<std::pair<dev_t, ino_t>, FilePlacement> seen;
  const auto add = [&](const std::string& path, FilePlacement placement) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || access(path.c_str(), R_OK) != 0)
      throw bad_input("cannot read {}: {}.\nCheck the path.", path, std::strerror(errno));
    const auto [first, is_new] = seen.try_emplace({status.st_dev, status.st_ino}, placement);
    if (is_new) files.push_back({path, placement});
    if (placement != FilePlacement::usual && placement != first->second) {
      throw bad_input("{} is given with both --between-nodes and --within-node.\nKeep one of them.",
                      path);
    }
  };
  for (const std::string& path : given.between_nodes) add(path, FilePlacement::between_nodes);
  for (const std::string& path : given.within_node) add(path, FilePlacement::within_node);
  for (const std::string& path : given.files) add(path, FilePlacement::usual);
  return files;
}

std::string_view why_table_is_skipped(const BenchmarkTable& table, FilePlacement placement) {
  if (!table.why_skipped.empty()) return table.why_skipped;
  if (table.rows.empty()) return "no row there has a time";
  if (table.reordered && table.ranks != 2) return "-map changed the order of the ranks";
  if (table.reordered && placement == FilePlacement::usual)
    return "-map chose the two ranks, so the file needs --between-nodes or --within-node";
  return {};
}

std::string counted_rows(std::int64_t count) {
  return fmt::format("{} {}", count, count == 1 ? "row" : "rows");
}

class BenchmarkCollector {
 public:
  explicit BenchmarkCollector(const BenchmarkFiles& given) : given_(given) {}

  void read(const GivenFile& file) {
    const std::optional<std::string> text = text_of(file.path);
    if (!text) return;
    const BenchmarkOutput output = parse_benchmark_output(std::string(file.path), *text);
    if (output.tables.empty()) {
      foreign_files_.push_back(file.path);
      return;
    }
    check_architectures(output);
    note_damage(output);
    for (const BenchmarkTable& table : output.tables) add(table, file);
  }

  Measurements finish() {
    note_skips();
    if (times_.empty()) {
      throw bad_input(
          "no benchmark file has a time that can be used.{}{}\nGive the output of the Intel MPI "
          "Benchmarks or of the OSU micro-benchmarks, as they print it.",
          notes_.empty() ? "" : "\n", fmt::join(notes_, "\n"));
    }
    for (const std::string& assumption : assumptions_) notes_.push_back(assumption);
    for (const std::string& note : notes_on_repeats(times_)) notes_.push_back(note);
    return {medians_of(times_), fmt::to_string(fmt::join(suites_, " and ")), std::move(notes_)};
  }

 private:
  struct SkippedTables {
    std::set<std::string> names;
    std::set<std::string_view> files;
  };

  // A pattern like `results/*` also matches folders and binary files.
  std::optional<std::string> text_of(std::string_view path) {
    try {
      return read_text(path);
    } catch (const Error& error) {
      const std::string_view cause = error.what();
      notes_.push_back(fmt::format("Skipped a file: {}", cause.substr(0, cause.find('\n'))));
      return std::nullopt;
    }
  }

  void check_architectures(const BenchmarkOutput& output) {
    architectures_.insert(output.architectures.begin(), output.architectures.end());
    if (architectures_.size() < 2) return;
    const auto& [one, one_place] = *architectures_.begin();
    const auto& [other, other_place] = *architectures_.rbegin();
    throw bad_input(
        "{} is from a machine of type {}, and {} from one of type {}.\nGive the files "
        "of one machine.",
        one_place, quote(one), other_place, quote(other));
  }

  void note_damage(const BenchmarkOutput& output) {
    sizes_not_run_ += output.sizes_not_run;
    const auto note_rows = [&](const BenchmarkOutput::Lines& lines, std::string_view what) {
      if (lines.count == 0) return;
      notes_.push_back(fmt::format("Skipped {} {}, {}at {}.", counted_rows(lines.count), what,
                                   lines.count == 1 ? "" : "the first ", lines.first_place));
    };
    note_rows(output.broken_rows, "cut off or garbled");
    note_rows(output.wrong_results, "whose results the benchmark found wrong");
    if (output.unfinished) {
      notes_.push_back(
          fmt::format("A run in {} is cut off before `All processes entering MPI_Finalize`; its "
                      "complete rows are used.",
                      output.file));
    }
  }

  void add(const BenchmarkTable& table, const GivenFile& file) {
    if (const std::string_view why = why_table_is_skipped(table, file.placement); !why.empty()) {
      SkippedTables& skipped = skipped_[std::string(why)];
      skipped.names.insert(table.name.empty() ? "a table" : quote(table.name));
      skipped.files.insert(file.path);
      return;
    }
    auto [point, assumption] = place_table(table, file.placement, given_);
    if (!assumption.empty()) assumptions_.insert(assumption);
    if (table.layout && table.layout->defects) {
      assumptions_.insert(
          fmt::format("{} is from a build of IMB that checks its results, which adds to its times.",
                      file.path));
    }
    suites_.insert(table.suite == BenchmarkSuite::imb ? "Intel MPI Benchmarks"
                                                      : "OSU micro-benchmarks");
    for (const BenchmarkTable::Row& row : table.rows) {
      point.bytes = row.bytes;
      times_[point].push_back({row.seconds, file.path});
    }
  }

  void note_skips() {
    if (!foreign_files_.empty()) {
      notes_.push_back(fmt::format("Skipped {}, because no table of IMB or OSU is there.",
                                   fmt::join(foreign_files_, ", ")));
    }
    for (const auto& [why, skipped] : skipped_) {
      notes_.push_back(fmt::format("Skipped {} in {}, because {}.", fmt::join(skipped.names, ", "),
                                   fmt::join(skipped.files, ", "), why));
    }
    if (sizes_not_run_ > 0) {
      notes_.push_back(
          fmt::format("Skipped {} where IMB gave up, with out-of-mem, time-out or int-overflow.",
                      counted_rows(sizes_not_run_)));
    }
  }

  const BenchmarkFiles& given_;
  RepeatedTimes times_;
  std::set<std::string_view> suites_;
  std::map<std::string, std::string> architectures_;
  std::vector<std::string_view> foreign_files_;
  // By reason.
  std::map<std::string, SkippedTables> skipped_;
  std::int64_t sizes_not_run_ = 0;
  std::set<std::string> assumptions_;
  std::vector<std::string> notes_;
};

}  // namespace

Measurements read_benchmark_files(const BenchmarkFiles& given) {
  if (given.ranks_per_node.value_or(1) < 1 || given.nodes.value_or(1) < 1)
    throw bad_input("--ranks-per-node and --nodes are at least 1.");
  BenchmarkCollector collector(given);
  for (const GivenFile& file : distinct_files(given)) collector.read(file);
  return collector.finish();
}

}  // namespace gridcube::calibration
