#include <fmt/ranges.h>

#include "calibration/validation.hpp"
#include "cli/benchmark_options.hpp"
#include "cli/progress_line.hpp"
#include "cli/run_output.hpp"
#include "cli/text_table.hpp"
#include "core/digest.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/platform/platform_reader.hpp"
#include "gridcube/results/pending_file.hpp"
#include "gridcube/results/result_file.hpp"
#include "gridcube/runtime/engine.hpp"
#include "network/job_options.hpp"
#include "network/summary.hpp"
#include "report/validation_plot.hpp"
#include "results/fingerprint.hpp"

namespace gridcube::cli {
namespace {

using calibration::Comparison;
using calibration::Measurements;

constexpr Parameter compared_bytes{"bytes", "", "", "Compare only these sizes, like 8,4KiB",
                                   Parameter::Form::list};
constexpr Parameter plot_parameter{"plot", "", "",
                                   "An .svg or .pdf file; the default is beside the result file",
                                   Parameter::Form::path};

Platform read_validated_machine(const Invocation& invocation) {
  Settings settings = invocation.settings;
  Platform platform = read_platform(
      settings.set(machine_parameter::machine, invocation.operands.front(), "machine"));
  network::settle_library(platform, network::usual_library);
  return platform;
}

Measurements read_compared(const Invocation& invocation, const Platform& platform) {
  calibration::BenchmarkFiles files =
      benchmark_files(invocation, {invocation.operands.begin() + 1, invocation.operands.end()});
  files.ranks_per_node = files.ranks_per_node.value_or(platform.node.cores);
  Measurements measurements = calibration::read_benchmark_files(files);
  if (!invocation.settings.has(compared_bytes)) return measurements;
  const std::vector<double> sizes = invocation.settings.list(compared_bytes, parse_bytes);
  std::erase_if(measurements.times, [&](const calibration::Measurement& measured) {
    return std::ranges::count(sizes, static_cast<double>(measured.point.bytes)) == 0;
  });
  if (measurements.times.empty())
    throw bad_input(
        "the files have no time for any of those --bytes.\nLeave it out to compare all.");
  return measurements;
}

Run to_run(const Invocation& invocation, const Platform& platform, const Measurements& measurements,
           std::vector<Comparison> comparisons, Duration wall) {
  Run run = label_run(invocation.world, Clock::virtual_time, useful_virtual_ranks(invocation.world),
                      1, wall);
  run.tables.push_back(calibration::comparison_table(comparisons));
  run.summary.set("machine", invocation.operands.front())
      .set("measured_by", measurements.source)
      .include(calibration::score(comparisons));
  // The calibration may have seen the others, which then say little of its predictions.
  std::erase_if(comparisons,
                [&](const Comparison& row) { return row.point.nodes() <= platform.origin.nodes; });
  const Record beyond = calibration::score(comparisons);
  for (const auto& [key, value] : beyond.fields()) run.summary.set("beyond_" + key, value);
  network::summarise_origin(
      run.summary, platform.origin,
      static_cast<NodeId>(std::ranges::max(run.table("comparisons").integers("nodes"))));
  run.summary.set("notes", fmt::to_string(fmt::join(measurements.notes, " ")));
  run.provenance.set("command", invocation.command).set("command_line", invocation.command_line);
  add_fingerprint(
      run, RunKind::validation,
      Record{}
          .set(digest_key("machine"), digest_of(to_toml(platform)))
          .set(digest_key("measurements"),
               digest_of(fmt::format("{}", run.table("comparisons").numbers("measured_s")))));
  return run;
}

std::vector<Record> rows_of(const Table& table) {
  std::vector<Record> rows(table.rows());
  for (const Column& column : table.columns) {
    for (std::size_t row = 0; row < rows.size(); ++row)
      std::visit([&](const auto& cells) { rows[row].set(column.name, cells[row]); }, column.values);
  }
  return rows;
}

void print_validation_json(const Run& run) {
  Texts rows;
  for (const Record& row : rows_of(run.table("comparisons"))) rows.push_back(to_json(row));
  std::string object = to_json(run.summary);
  object.pop_back();
  fmt::print("{},\"rows\":[{}]}}\n", object, fmt::join(rows, ","));
}

void print_validation(const Run& run, const Measurements& measurements) {
  fmt::print(
      "Measured times are on the wall clock, and predicted ones on the virtual clock.\n{}\n\n",
      run.summary.text("calibration"));
  print_table(rows_of(run.table("comparisons")), {{"call", "call"},
                                                  {"nodes", "nodes"},
                                                  {"ranks", "processes"},
                                                  {"bytes", "bytes"},
                                                  {"measured", "measured_s", format_seconds},
                                                  {"predicted", "predicted_s", format_seconds},
                                                  {"factor", "factor", decimals(2)}});
  fmt::print("\n");
  for (const std::string& note : measurements.notes) fmt::print("{}\n", note);
  fmt::print("{}\n", report::describe_score(run.summary));
}

void validate_machine(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  World& world = invocation.world;
  const Platform platform = read_validated_machine(invocation);
  const Measurements measurements = read_compared(invocation, platform);
  const std::filesystem::path path = output_path(invocation, ".h5");
  const std::filesystem::path plot_path =
      settings.has(plot_parameter) ? std::filesystem::path(settings.text(plot_parameter))
                                   : std::filesystem::path(path).replace_extension(".svg");
  const report::PlotFormat format = report::plot_format_of(plot_path);
  if (plot_path == path)
    throw bad_input("--out is the result file, and cannot be the plot too.\nUse --plot {}.",
                    path.string());
  std::optional<PendingFile> plot;
  std::optional<ResultWriter> writer;
  if (world.is_root()) {
    plot.emplace(plot_path, settings.flag(force_parameter));
    writer.emplace(path, settings.flag(force_parameter));
  }

  const Duration started = real_now();
  std::vector<Comparison> comparisons;
  {
    ProgressLine progress(std::chrono::seconds{5});
    comparisons = calibration::compare(world, platform, measurements.times, [&](std::size_t ended) {
      if (writer && ended < measurements.times.size())
        progress.show(fmt::format("{} of {} points ended", ended, measurements.times.size()));
    });
  }
  if (!writer || !plot) return;
  Run run = to_run(invocation, platform, measurements, comparisons, real_now() - started);
  writer->add(run);
  writer->publish();
  const report::Plot figure = report::validation_plot(run.table("comparisons"));
  plot->publish(report::draw_plots({&figure, 1}, format).front());
  run.summary.set("plot", plot_path.string());
  if (settings.flag(json_parameter)) return print_validation_json(run);
  print_validation(run, measurements);
  fmt::print("Plot: {}\nResults: {}\n", plot_path.string(), path.string());
}

}  // namespace

Command validate_command() {
  using namespace machine_parameter;
  return {.name = "validate",
          .help = "Set a machine's predictions beside the output of IMB or OSU benchmarks",
          .parameters = with_output(
              std::array{&between_nodes_parameter, &within_node_parameter, &measured_ranks_per_node,
                         &measured_nodes, &compared_bytes, &library, &algorithm, &plot_parameter}),
          .operands = "A machine, and then the benchmarks' files",
          .run = validate_machine};
}

}  // namespace gridcube::cli
