#include "cli/run_output.hpp"
#include "cli/text_table.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/replay/record.hpp"
#include "gridcube/replay/replay.hpp"

namespace gridcube::cli {
namespace {

Texts replay_caption(std::span<const Record> runs) {
  return {
      "Virtual clock: all times are emulated, from recorded CPU time. Parts are means over the "
      "ranks.",
      fmt::format("{} on {} nodes sent {} point-to-point messages, of {}.", runs[0].text("program"),
                  span_of(runs, "nodes"), runs[0].text("point_to_point_messages"),
                  format_bytes(runs[0].number("point_to_point_bytes"))),
      fmt::format("Modelled links: {}, with delay multiplier {}.", describe_link(runs, ""),
                  span_of(runs, "delay"))};
}

void print_replay(std::span<const Record> runs) {
  print_tables(runs, replay::parameters(),
               {{"topology", "topology"},
                {"time", "time_s", format_seconds},
                {"compute", "mean_compute_s", format_seconds},
                {"transfer", "mean_transfer_s", format_seconds},
                {"waiting", "mean_waiting_s", format_seconds},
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
