#include <fmt/ranges.h>

#include <algorithm>

#include "calibration/benchmark_output.hpp"
#include "gridcube/core/limits.hpp"
#include "gridcube/core/quantity.hpp"

namespace gridcube::calibration {
namespace {

struct OsuTest {
  std::string_view title;
  Call call;
  std::optional<std::int32_t> ranks;
};

constexpr auto osu_tests = std::to_array<OsuTest>({
    {"OSU MPI Latency Test", Call::pingpong, 2},
    {"OSU MPI Bandwidth Test", Call::stream, 2},
    {"OSU MPI Bi-Directional Bandwidth Test", Call::two_way_stream, 2},
    {"OSU MPI Multiple Bandwidth / Message Rate Test", Call::stream},
    {"OSU MPI Barrier Latency Test", Call::barrier},
    {"OSU MPI Broadcast Latency Test", Call::bcast},
    {"OSU MPI Reduce Latency Test", Call::reduce},
    {"OSU MPI Allreduce Latency Test", Call::allreduce},
    {"OSU MPI Allgather Latency Test", Call::allgather},
    {"OSU MPI All-to-All Personalized Exchange Latency Test", Call::alltoall},
});

// The words from `OSU` to `Test`, without the version.
std::optional<std::string> osu_title(std::string_view comment) {
  const std::vector<std::string_view> words = cells_of(comment);
  const auto last = std::ranges::find(words, "Test");
  if (last == words.end() || words[0] != "OSU") return std::nullopt;
  return fmt::to_string(fmt::join(words.begin(), last + 1, " "));
}

void open_osu_table(const std::string& title, OutputState& state) {
  BenchmarkTable& table = state.open_table(BenchmarkSuite::osu, title);
  if (title.starts_with("OSU MPI-")) table.skip(buffers_on_gpus);
  const auto* test = std::ranges::find(osu_tests, title, &OsuTest::title);
  if (test == osu_tests.end()) return table.skip(not_modelled);
  table.call = test->call;
  table.ranks = test->ranks;
}

// Names have blanks in them, and end with their unit. Rows tell of their validation themselves.
std::vector<std::string> osu_columns(const std::vector<std::string_view>& words) {
  std::vector<std::string> columns;
  std::string name;
  for (const std::string_view word : words) {
    if (word == "Validation") continue;
    name += word;
    if (word.ends_with(')') || word.ends_with("/s") || word == "Size" || word == "Iterations")
      columns.push_back(std::exchange(name, {}));
  }
  if (!name.empty()) columns.push_back(name);
  return columns;
}

std::optional<std::size_t> osu_figure(BenchmarkTable& table, TableLayout& layout) {
  if (table.call == Call::stream || table.call == Call::two_way_stream) {
    // The message rate has more digits.
    const std::optional<std::size_t> rate = layout.find("Messages/s");
    layout.unit = rate ? TableLayout::Unit::messages_per_s : TableLayout::Unit::megabytes_per_s;
    if (!table.ranks) table.skip("the `pairs` line is missing");
    return rate ? rate : layout.find("Bandwidth(MB/s)");
  }
  if (const std::optional<std::size_t> slowest = layout.find("MaxLatency(us)")) return slowest;
  if (table.call == Call::bcast || table.call == Call::reduce)
    table.skip("most ranks leave that call early, and only a run with -f gives the slowest one");
  return layout.find("Latency(us)");
}

void read_osu_columns(const std::vector<std::string_view>& words, OutputState& state) {
  BenchmarkTable* table = state.name_columns(BenchmarkSuite::osu, osu_columns(words));
  if (table == nullptr || !table->layout) return;
  TableLayout& layout = *table->layout;
  const std::optional<std::size_t> figure = osu_figure(*table, layout);
  layout.figure = figure.value_or(0);
  layout.size = layout.find("Size");
  if (layout.find("TransmitSize")) table->skip("the messages were of derived datatypes");
  if (!figure || layout.size.has_value() == (table->call == Call::barrier))
    table->skip(unknown_columns);
}

}  // namespace

bool read_osu_heading(std::string_view line, OutputState& state) {
  const std::size_t hash = line.rfind('#');
  if (hash == std::string_view::npos) return false;
  const std::string_view comment = line.substr(hash + 1);
  if (const std::optional<std::string> title = osu_title(comment)) {
    // Where a run was cut off, the next one's title goes on in the same line.
    read_table_row(line.substr(0, hash), state);
    open_osu_table(*title, state);
    return true;
  }
  const std::vector<std::string_view> words = cells_of(comment);
  if (hash > 0 || words.size() < 2) return false;
  if ((words[0] == "Size" || words[0] == "Avg") &&
      (comment.find("(us)") != comment.npos || comment.find("MB/s") != comment.npos)) {
    read_osu_columns(words, state);
    return true;
  }
  BenchmarkTable* table = state.table_of(BenchmarkSuite::osu);
  if (table == nullptr) return false;
  if (words[0] == "Datatype:") {
    // With `-T all` the sizes start again for each type.
    table->last_size.reset();
  } else if (words[1] == "pairs:" && words.size() > 3 && table->call == Call::stream) {
    table->ranks = 2 * parse_whole(words[2], 1, limits::nodes / 2);
  } else {
    return false;
  }
  return true;
}

}  // namespace gridcube::calibration
