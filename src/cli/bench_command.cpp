#include <algorithm>

#include "cli/diagnosis_output.hpp"
#include "cli/machine_caption.hpp"
#include "cli/run_output.hpp"
#include "cli/text_table.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/cube/bench.hpp"

namespace gridcube::cli {
namespace {

Texts bench_caption(std::span<const Record> runs) {
  Texts lines;
  if (runs[0].text("clock") == "wall") {
    lines.push_back(
        fmt::format("Wall clock: real work, measured on {}. Medians of {} runs after a warm-up.",
                    describe_ranks(runs), span_of(runs, "repeat")));
  } else {
    lines.push_back(fmt::format(
        "Virtual clock: all times are emulated. Work is charged at {} operations/s.",
        span_of(runs, "speed_per_s", [](double speed) { return fmt::format("{:.3g}", speed); })));
  }
  for (const std::string& line : machine_caption(runs)) lines.push_back(line);
  const auto has_caveats = [](const Record& run) { return run.has("caveats"); };
  if (const auto run = std::ranges::find_if(runs, has_caveats); run != runs.end())
    lines.push_back(fmt::format("{}: {}", run->text("program"), run->text("caveats")));
  if (std::ranges::any_of(runs, shares_cores)) {
    lines.emplace_back(
        "Oversubscribed rows have more nodes than cores, so no speedup is claimed.\n"
        "Add `--clock virtual` to emulate it.");
  }
  return lines;
}

void print_bench(std::span<const Record> runs) {
  std::vector<Record> shown(runs.begin(), runs.end());
  for (Record& run : shown) {
    if (run["processes"] == run["nodes"]) run.set("processes", Value{});
    if (shares_cores(run)) run.set("note", "oversubscribed");
    if (run.text("clock") != "wall") run.set("time_min_s", Value{}).set("time_max_s", Value{});
  }
  print_tables(
      shown, cube::parameters(),
      {{"program", "program"},
       {"topology", "topology"},
       {"pattern", "pattern"},
       {"scaling", "scaling"},
       {"size", "size"},
       {"nodes", "nodes"},
       {"ranks", "processes"},
       {"algorithm", "algorithm"},
       {"time", "time_s", format_seconds},
       {"least", "time_min_s", format_seconds},
       {"most", "time_max_s", format_seconds},
       {"speedup", "speedup", decimals(2)},
       {"efficiency", "efficiency", decimals(1, "%", 100)},
       {"Karp-Flatt", "karp_flatt", [](double share) { return fmt::format("{:.3g}", share); }},
       {"messages", "messages", decimals(0)},
       {"busiest link", "max_link_messages", decimals(0)},
       {"note", "note"}},
      bench_caption);
  print_diagnosis(runs, cube::parameters());
}

}  // namespace

Command bench_command() {
  return sweep_command(cube::subject(), "Time a node program at several node counts", print_bench);
}

}  // namespace gridcube::cli
