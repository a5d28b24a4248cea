#pragma once

#include <map>
#include <optional>

#include "calibration/measurement.hpp"

// The tables in one file of benchmark output, before their ranks are placed on nodes.
namespace gridcube::calibration {

enum class BenchmarkSuite { imb, osu };

struct TableLayout {
  enum class Unit { microseconds, megabytes_per_s, messages_per_s };

  std::vector<std::string> columns;
  // A barrier has no size.
  std::optional<std::size_t> size;
  std::size_t figure = 0;
  Unit unit = Unit::microseconds;
  // Of a run that checked its results.
  std::optional<std::size_t> defects;

  // The first column whose name ends in `name`.
  std::optional<std::size_t> find(std::string_view name) const;
};

struct BenchmarkTable {
  struct Row {
    std::int64_t bytes = 0;
    double seconds = 0;
  };

  BenchmarkSuite suite = BenchmarkSuite::imb;
  std::string name;
  // `file:line` of its title.
  std::string place;
  Call call = Call::pingpong;
  // A clause that follows `because`. Empty for a table that is read.
  std::string why_skipped;
  // OSU's collectives do not print theirs.
  std::optional<std::int32_t> ranks;
  // By IMB's `-map`, so that ranks do not fill their nodes in order.
  bool reordered = false;
  bool sizes_rise = true;
  std::optional<TableLayout> layout;
  std::optional<std::int64_t> last_size;
  std::vector<Row> rows;

  // The first reason stands.
  void skip(std::string_view why);
};

struct BenchmarkOutput {
  struct Lines {
    std::int64_t count = 0;
    std::string first_place;
  };

  std::string file;
  std::vector<BenchmarkTable> tables;
  // Each with the place that first names it.
  std::map<std::string, std::string> architectures;
  Lines broken_rows;
  Lines wrong_results;
  // For want of memory or time, or for an overflow.
  std::int64_t sizes_not_run = 0;
  bool unfinished = false;
};

// A file as far as it has been read.
struct OutputState {
  BenchmarkOutput output;
  std::int64_t line = 0;
  // Whether rows belong to the last table.
  bool in_table = false;
  // What the header of the present run of IMB said.
  struct ImbRun {
    bool running = false;
    bool own_sizes = false;
    bool on_gpus = false;
  } imb;

  std::string place() const;
  BenchmarkTable& open_table(BenchmarkSuite suite, std::string_view name);
  // The open table, if it is of this suite.
  BenchmarkTable* table_of(BenchmarkSuite suite);
  // The table that a line of column names belongs to, if it is read and had no columns yet.
  BenchmarkTable* name_columns(BenchmarkSuite suite, std::vector<std::string> columns);
};

inline constexpr std::string_view not_modelled = "calibration has no model of what is timed there";
inline constexpr std::string_view buffers_on_gpus = "the buffers may have been on a GPU";
inline constexpr std::string_view unknown_columns = "the columns are not the usual ones";

std::vector<std::string_view> cells_of(std::string_view line);

// Each takes in the titles, headers and column names of its suite, and is false for other lines.
bool read_imb_heading(std::string_view line, OutputState& state);
bool read_osu_heading(std::string_view line, OutputState& state);

void read_table_row(std::string_view line, OutputState& state);

BenchmarkOutput parse_benchmark_output(const std::string& file, std::string_view text);

}  // namespace gridcube::calibration
