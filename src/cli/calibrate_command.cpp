#include <fmt/ranges.h>

#include "calibration/calibrate.hpp"
#include "calibration/emulation.hpp"
#include "cli/benchmark_options.hpp"
#include "cli/run_output.hpp"
#include "cli/text_table.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/platform/platform_reader.hpp"
#include "gridcube/results/pending_file.hpp"
#include "gridcube/runtime/engine.hpp"
#include "network/summary.hpp"

namespace gridcube::cli {
namespace {

using calibration::Calibration;

constexpr Parameter from_parameter{
    "from", "", "", "IMB or OSU output to fit, in place of measuring here", Parameter::Form::paths};
constexpr Parameter budget_parameter{"budget", "", "1min", "The most real time to take",
                                     Parameter::Form::single};
constexpr Parameter known_topology{"topology", "", "fat-tree(nodes_per_switch=32)",
                                   "The machine's network, which two nodes cannot show",
                                   Parameter::Form::single};

// What the user says of the machine.
Platform read_known(const Settings& settings) {
  Platform known = read_platform(settings);
  known.topology = settings.get(known_topology, [](const std::string& text) {
    parse_topology(text);
    return parse_topology(calibration::with_balanced_links(text));
  });
  known.switching = Switching::cut_through;
  return known;
}

Calibration calibrate_from_files(const Invocation& invocation, Platform known, Duration budget) {
  const calibration::BenchmarkFiles files =
      benchmark_files(invocation, invocation.settings.paths(from_parameter));
  calibration::Measurements measurements = calibration::read_benchmark_files(files);
  known.node.cores = files.ranks_per_node.value_or(1);
  for (const calibration::Measurement& measured : measurements.times)
    known.node.cores = std::max(known.node.cores, measured.point.ranks_per_node);
  return calibration::fit_machine(std::move(measurements), known, budget);
}

Record summarise(const Calibration& calibration) {
  const Platform& platform = calibration.platform;
  const Link between = calibration::pingpong_cost(platform, 1);
  const Link within = calibration::pingpong_cost(platform, 2);
  // What the job could not measure is null, lest a default pass for a measurement.
  const auto if_measured = [](bool measured) {
    return [=](double figure) { return measured ? Value{figure} : Value{}; };
  };
  const auto of_network = if_measured(platform.origin.nodes > 1);
  const auto of_node = if_measured(platform.node.cores > 1);
  Record summary;
  summary.set("points", std::ssize(calibration.measurements.times))
      .set("cores", platform.node.cores)
      .set("topology", platform.topology.name)
      .set("library", platform.mpi.library)
      .set("eager_bytes", platform.mpi.eager_bytes)
      .set("overhead_s", to_seconds(platform.mpi.overhead))
      .set("latency_s", of_network(to_seconds(between.latency)))
      .set("bandwidth_bytes_per_s", of_network(between.bytes_per_s))
      .set("node_latency_s", of_node(to_seconds(within.latency)))
      .set("node_bandwidth_bytes_per_s", of_node(within.bytes_per_s))
      .set("memory_bandwidth_bytes_per_s", of_node(platform.node.memory_bytes_per_s));
  for (const auto& [program, rates] : platform.rates)
    summary.set(program + "_speed_per_s", rates.back().operations_per_s);
  return summary.set("calibration", network::describe_origin(platform.origin))
      .set("undetermined", fmt::to_string(fmt::join(platform.origin.assumptions, " ")))
      .set("notes", fmt::to_string(fmt::join(calibration.measurements.notes, " ")));
}

void print_sentences(std::string_view heading, const Texts& sentences) {
  if (!sentences.empty()) fmt::print("\n{}:\n  {}\n", heading, fmt::join(sentences, "\n  "));
}

void print_calibration(const Calibration& calibration, const Record& summary) {
  const Platform& platform = calibration.platform;
  fmt::print("Wall clock: {} times were fitted. {}\n\n", summary.text("points"),
             summary.text("calibration"));
  fmt::print("On the virtual clock, a ping-pong now gets:\n");
  if (summary.has("node_latency_s"))
    fmt::print("  inside a node, {}\n", describe_link({&summary, 1}, "node_"));
  if (summary.has("latency_s"))
    fmt::print("  between two nodes, {}\n", describe_link({&summary, 1}, ""));
  Texts rules;
  for (const AlgorithmRule& rule : platform.mpi.rules)
    rules.push_back(fmt::format("{} from {}: {}", rule.collective,
                                format_bytes(static_cast<double>(rule.from_bytes)),
                                rule.algorithm));
  print_sentences("The algorithms that best explain the times", rules);
  print_sentences("Not determined", platform.origin.assumptions);
  print_sentences("Notes", calibration.measurements.notes);
  fmt::print("\nPredict with: gridcube bench PROGRAM --clock virtual --machine {}\n",
             shell_quote(summary.text("file")));
}

void calibrate_machine(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  World& world = invocation.world;
  const bool reads_files = settings.has(from_parameter) || settings.has(between_nodes_parameter) ||
                           settings.has(within_node_parameter);
  if (reads_files && !world.is_root()) return;
  if (!reads_files) {
    for (const Parameter* option : {&measured_ranks_per_node, &measured_nodes})
      settings.refuse(*option, "the launcher says where the ranks are; this is for --from.");
  }
  const Duration budget = settings.get(budget_parameter, parse_positive_duration);
  const Platform known = read_known(settings);
  const std::filesystem::path path = output_path(invocation, ".toml");
  std::optional<PendingFile> file;
  if (world.is_root()) file.emplace(path, settings.has(force_parameter));

  const Duration started = real_now();
  const Calibration calibration = reads_files ? calibrate_from_files(invocation, known, budget)
                                              : calibration::calibrate_here(world, known, budget);
  if (!file) return;
  file->publish("# Fitted by `gridcube calibrate` to times on the wall clock.\n" +
                to_toml(calibration.platform));
  Record summary =
      label_run(world, Clock::wall, reads_files ? 1 : world.size(), 1, real_now() - started)
          .summary;
  summary.include(summarise(calibration)).set("file", path.string());
  if (settings.has(json_parameter)) return print_json({&summary, 1});
  print_calibration(calibration, summary);
}

}  // namespace

Command calibrate_command() {
  using namespace machine_parameter;
  return {.name = "calibrate",
          .help = "Fit a machine file to this job's nodes, or to a benchmark's output",
          .parameters = with_output(std::array{&from_parameter, &between_nodes_parameter,
                                               &within_node_parameter, &measured_ranks_per_node,
                                               &measured_nodes, &known_topology, &library,
                                               &algorithm, &eager, &budget_parameter}),
          .run = calibrate_machine};
}

}  // namespace gridcube::cli
