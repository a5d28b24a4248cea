#include <algorithm>
#include <set>
#include <sstream>

#include "cli/diagnosis_output.hpp"
#include "cli/machine_caption.hpp"
#include "cli/run_output.hpp"
#include "cli/text_table.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "gridcube/replay/record.hpp"
#include "gridcube/replay/replay.hpp"
#include "gridcube/report/export.hpp"
#include "gridcube/results/pending_file.hpp"
#include "gridcube/results/result_file.hpp"

namespace gridcube::cli {
namespace {

// One line for each recording.
Texts describe_recordings(std::span<const Record> runs) {
  Texts lines;
  std::set<std::string> files;
  for (const Record& run : runs) {
    if (!files.insert(run.text("option_recording") + '\n' + run.text("region")).second) continue;
    lines.push_back(fmt::format("{} on {} ranks sent {} point-to-point messages, of {}.",
                                run.text("program"), run.text("processes"),
                                run.text("point_to_point_messages"),
                                format_bytes(run.number("point_to_point_bytes"))));
    if (!run.text("caveats").empty()) lines.back() += ' ' + run.text("caveats");
  }
  return lines;
}

Texts describe_compute(std::span<const Record> runs) {
  const Record& first = runs[0];
  if (first.text("compute") != "anchored")
    return {first.text("compute_note") + " --anchor fits it to a run there."};
  Texts lines{first.text("compute_note")};
  if (runs.size() > 1)
    lines.push_back(fmt::format(
        "The scale is found once, for {}{}, and all runs use it.", first.text("anchor_recording"),
        first.text("anchor_machine").empty()
            ? ""
            : " on that machine (a sweep's first point, unless --anchor-on names another)"));
  return lines;
}

Texts replay_caption(std::span<const Record> runs) {
  Texts lines{
      "Virtual clock: all times are emulated, from recorded time. Parts are means over the "
      "ranks."};
  for (const std::string& line : describe_recordings(runs)) lines.push_back(line);
  for (const std::string& line : describe_compute(runs)) lines.push_back(line);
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

void print_replay(std::span<const Record> summaries) {
  std::vector<Record> runs(summaries.begin(), summaries.end());
  for (Record& run : runs) {
    if (run.text("compute") == "anchored")
      run.set("basis", run["fitted"] == Value{true} ? "fitted" : "predicted");
  }
  print_tables(runs, replay::parameters(),
               {{"topology", "topology"},
                {"nodes", "nodes"},
                {"time", "time_s", format_seconds},
                {"time is", "basis"},
                {"compute", "mean_compute_s", format_seconds},
                {"transfer", "mean_transfer_s", format_seconds},
                {"waiting", "mean_waiting_s", format_seconds},
                {"between nodes", "network_bytes", format_bytes},
                {"5% slower at latency", "tolerated_latency_s", format_seconds},
                {"busiest links", "busiest_links"}},
               replay_caption);
  print_diagnosis(summaries, replay::parameters());
}

// Beside the results, one for each run whose placement was optimized.
void save_hostfiles(const Invocation& invocation, const std::filesystem::path& results) {
  const ResultReader reader(results);
  for (int run = 0; run < reader.runs(); ++run) {
    const Record attributes = reader.attributes(run);
    if (lower_case(attributes.text("option_placement")) != "optimized") continue;
    const std::filesystem::path file = std::filesystem::path(results).replace_extension(
        reader.runs() > 1 ? fmt::format(".{}.hosts", run) : ".hosts");
    std::ostringstream lines;
    Texts notes = report::export_results({&results, 1},
                                         {.format = report::ExportFormat::hostfile,
                                          .run = run,
                                          .hosts = invocation.settings.has(hosts_parameter)
                                                       ? invocation.settings.text(hosts_parameter)
                                                       : attributes.text("placement_hosts")},
                                         lines);
    // It belongs to the results, which were new or were replaced.
    PendingFile(file, true).publish(lines.str());
    if (!invocation.settings.flag(json_parameter))
      fmt::print("Placement: {}\n{}", file.string(), notes.empty() ? "" : notes[0] + '\n');
  }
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
  Command command = sweep_command(
      replay::subject(), "Predict a recorded program's time on a virtual network", print_replay);
  std::erase(command.parameters, &replay::parameter::recording);
  command.parameters.push_back(&hosts_parameter);
  command.positionals.clear();
  command.operands = "Files from `gridcube record`, or OTF2 traces; repeats of one run are merged";
  command.run = [sweep = std::move(command.run)](const Invocation& typed) {
    Invocation invocation = typed;
    invocation.settings.set_paths(replay::parameter::recording, typed.operands);
    const std::filesystem::path results = output_path(invocation, ".h5");
    invocation.settings.set(out_parameter, results.string());
    const bool optimizes =
        lower_case(typed.settings.text(replay::parameter::placement)).find("optimized") !=
        std::string::npos;
    if (!optimizes)
      typed.settings.refuse(hosts_parameter,
                            "only `--placement optimized` writes a file of hosts.");
    sweep(invocation);
    if (optimizes && invocation.world.is_root()) save_hostfiles(invocation, results);
  };
  return command;
}

}  // namespace gridcube::cli
