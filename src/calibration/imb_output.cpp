#include <algorithm>

#include "calibration/benchmark_output.hpp"
#include "gridcube/core/limits.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::calibration {
namespace {

// In the order of Call.
constexpr auto imb_names = std::to_array<std::string_view>(
    {"PingPong", "Sendrecv", "Barrier", "Bcast", "Reduce", "Allreduce", "Allgather", "Alltoall"});

void open_imb_table(std::string_view name, OutputState& state) {
  state.imb.running = true;
  BenchmarkTable& table = state.open_table(BenchmarkSuite::imb, name);
  table.sizes_rise = !state.imb.own_sizes;
  if (name.starts_with("Multi-")) table.skip("several groups ran at once");
  if (const auto* known = std::ranges::find(imb_names, name); known != imb_names.end())
    table.call = static_cast<Call>(known - imb_names.begin());
  else
    table.skip(not_modelled);
  if (state.imb.on_gpus) table.skip(buffers_on_gpus);
}

// `#processes = 4`, or with `-map`, `#processes = 4; rank order (rowwise):`.
void read_imb_processes(std::string_view comment, BenchmarkTable& table) {
  const std::string_view rest = comment.substr(comment.find('=') + 1);
  const std::size_t end = rest.find(';');
  const std::string_view count = trim(rest.substr(0, end));
  // The run may have been cut off here.
  if (count.empty() || count.find_first_not_of("-0123456789") != std::string_view::npos) return;
  table.ranks = parse_whole(count, 1, limits::nodes);
  table.reordered = end != std::string_view::npos;
  if (table.ranks == 1) table.skip("one rank sends nothing");
  // In IMB-P2P all ranks pair up.
  if (table.call == Call::pingpong && table.ranks != 2) table.skip("several pairs ran at once");
}

void read_imb_columns(const std::vector<std::string_view>& cells, OutputState& state) {
  BenchmarkTable* table = state.name_columns(BenchmarkSuite::imb, {cells.begin(), cells.end()});
  if (table == nullptr || !table->layout) return;
  TableLayout& layout = *table->layout;
  std::optional<std::size_t> figure = layout.find("t_max[usec]");
  if (!figure && table->call == Call::pingpong) figure = layout.find("t[usec]");
  layout.figure = figure.value_or(0);
  layout.size = layout.find("#bytes");
  layout.defects = layout.find("defects");
  if (!table->ranks) table->skip("the `#processes` line is missing");
  if (!figure || layout.size.has_value() == (table->call == Call::barrier))
    table->skip(unknown_columns);
}

void read_imb_comment(std::string_view comment, OutputState& state) {
  const std::vector<std::string_view> words = cells_of(comment);
  if (words.empty()) return;
  const auto has = [&](std::string_view text) {
    return std::ranges::any_of(words, [&](auto word) { return word.find(text) != word.npos; });
  };
  if (words[0].starts_with("Intel") && has("MPI") && has("Benchmark")) {
    if (state.imb.running) state.output.unfinished = true;
    state.imb = {.running = true, .on_gpus = has("GPU")};
    state.in_table = false;
  } else if (words[0] == "All" && has("MPI_Finalize")) {
    state.imb = {};
    state.in_table = false;
  } else if (words[0] == "Benchmarking" && words.size() == 2) {
    open_imb_table(words[1], state);
  } else if (words[0] == "#processes" && has("=")) {
    if (BenchmarkTable* table = state.table_of(BenchmarkSuite::imb))
      read_imb_processes(comment, *table);
  } else if (words[0] == "Machine" && words.size() == 3 && state.imb.running) {
    state.output.architectures.emplace(words[2], state.place());
  } else if (words[0] == "Message" && has("defined")) {
    // Those of `-msglen` come in the order of the user's list.
    state.imb.own_sizes = true;
  } else if (has("IMB-MPI1-GPU")) {
    state.imb.on_gpus = true;
  }
}

}  // namespace

bool read_imb_heading(std::string_view line, OutputState& state) {
  if (line.find("#repetitions") != std::string_view::npos) {
    read_imb_columns(cells_of(line), state);
    return true;
  }
  if (!line.starts_with('#')) return false;
  read_imb_comment(line.substr(1), state);
  return true;
}

}  // namespace gridcube::calibration
