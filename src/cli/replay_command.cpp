#include <algorithm>

#include "cli/machine_caption.hpp"
#include "cli/run_output.hpp"
#include "cli/text_table.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/replay/record.hpp"
#include "gridcube/replay/replay.hpp"

namespace gridcube::cli {
namespace {

Texts replay_caption(std::span<const Record> runs) {
  Texts lines{
      "Virtual clock: all times are emulated, from recorded CPU time. Parts are means over the "
      "ranks.",
      fmt::format("{} on {} ranks sent {} point-to-point messages, of {}.", runs[0].text("program"),
                  runs[0].text("processes"), runs[0].text("point_to_point_messages"),
                  format_bytes(runs[0].number("point_to_point_bytes")))};
  for (const std::string& line : machine_caption(runs)) lines.push_back(line);
  const auto tests_matter = [](const Record& run) {
    return run.number("blocked_in_tests_s") > 0.01 * run.number("time_s");
  };
  if (std::ranges::any_of(runs, tests_matter))
    lines.push_back(fmt::format(
        "A rank is blocked for {} in tests, after which the real program might have gone on.",
        span_of(runs, "blocked_in_tests_s", format_seconds)));
  return lines;
}

void print_replay(std::span<const Record> runs) {
  print_tables(runs, replay::parameters(),
               {{"topology", "topology"},
                {"nodes", "nodes"},
                {"time", "time_s", format_seconds},
                {"compute", "mean_compute_s", format_seconds},
                {"transfer", "mean_transfer_s", format_seconds},
                {"waiting", "mean_waiting_s", format_seconds},
                {"between nodes", "network_bytes", format_bytes},
                {"5% slower at latency", "tolerated_latency_s", format_seconds},
                {"busiest links", "busiest_links"}},
               replay_caption);
}

}  // namespace

Command record_command() {
  return {record_name,
          "Record an MPI program: mpirun -n 8 gridcube record --out app.h5 -- ./app ARGS",
          {&out_parameter, &force_parameter},
          {},
          "The program and its arguments, after --",
          [](const Invocation& invocation) {
            const Settings& settings = invocation.settings;
            invocation.status = replay::record(invocation.operands, settings.text(out_parameter),
                                               settings.flag(force_parameter));
          }};
}

Command replay_command() {
  return sweep_command(replay::subject(), "Predict a recorded program's time on a virtual network",
                       print_replay);
}

}  // namespace gridcube::cli
