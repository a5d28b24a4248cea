#include "cli/run_output.hpp"
#include "cli/text_table.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/cube/calibration.hpp"
#include "gridcube/platform/platform_reader.hpp"
#include "gridcube/results/pending_file.hpp"
#include "gridcube/runtime/engine.hpp"

namespace gridcube::cli {
namespace {

void calibrate_machine(const Invocation& invocation) {
  const std::filesystem::path path = output_path(invocation, ".toml");
  std::optional<PendingFile> file;
  if (invocation.world.is_root()) file.emplace(path, invocation.settings.has(force_parameter));
  const Duration started = real_now();
  const Platform calibration = cube::calibrate(invocation.world);
  if (!file) return;
  file->publish("# Measured on the wall clock by `gridcube calibrate`.\n" + to_toml(calibration));

  Record summary =
      label_run(invocation.world, Clock::wall, invocation.world.size(), 1, real_now() - started)
          .summary;
  summary.set("latency_s", to_seconds(calibration.link.latency))
      .set("bandwidth_bytes_per_s", calibration.link.bytes_per_s);
  std::vector<Record> rows;
  for (const auto& [program, rates] : calibration.rates) {
    summary.set(program + "_speed_per_s", rates.back().operations_per_s);
    for (const std::int64_t nodes : {std::int64_t{1}, rates.back().nodes}) {
      std::vector<Record> alike;
      for (const Rate& rate : rates) {
        if (rate.nodes == nodes) alike.push_back(Record{}.set("speed", rate.operations_per_s));
      }
      rows.push_back(Record{}
                         .set("program", program)
                         .set("nodes", nodes)
                         .set("speed", span_of(alike, "speed", decimals(2, "e9", 1e-9))));
    }
  }
  if (invocation.settings.has(json_parameter))
    return print_json({&summary.set("file", path.string()), 1});
  fmt::print("Wall clock: real work, measured on {}.\nThe real link between ranks 0 and 1: {}.\n\n",
             describe_ranks({&summary, 1}), describe_link({&summary, 1}, ""));
  print_table(rows,
              {{"program", "program"}, {"nodes", "nodes"}, {"operations/s, by size", "speed"}});
  fmt::print("\nPredict with: gridcube bench PROGRAM --clock virtual --machine {}\n",
             path.string());
}

}  // namespace

Command calibrate_command() {
  return {"calibrate",
          "Measure this machine's speeds and links, for --machine",
          with_output({}),
          {},
          "",
          calibrate_machine};
}

}  // namespace gridcube::cli
