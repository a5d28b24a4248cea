#include "cli/run_output.hpp"
#include "gridcube/core/process.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "gridcube/replay/replay.hpp"
#include "gridcube/report/report.hpp"
#include "gridcube/results/result_file.hpp"
#include "gridcube/results/stream_file.hpp"

namespace gridcube::cli {
namespace {

constexpr Parameter report_baseline{
    "baseline", "", "", "The policy that the others are compared with; the default is none",
    Parameter::Form::single};
constexpr Parameter report_plots{
    "plots", "", "", "A folder that also gets each plot, with its data and its gnuplot script",
    Parameter::Form::path};
constexpr Parameter report_plot_format{"plot-format", "", "svg", "svg or pdf",
                                       Parameter::Form::single};

constexpr Parameter report_summary{
    "summary", "", "", "A small result file that also gets the runs, without their large tables",
    Parameter::Form::path};

// A recording is shown by its replay on the default network.
std::vector<std::filesystem::path> results_of(const Invocation& invocation,
                                              const ScratchFolder& scratch) {
  std::vector<std::filesystem::path> files(invocation.operands.begin(), invocation.operands.end());
  World lone(false);
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!is_recording(files[i])) continue;
    ResultWriter writer(files[i] = scratch.path() / std::to_string(i), false);
    run_sweep(lone, replay::subject(),
              Settings{}.set(replay::parameter::recording, invocation.operands[i]), [&](Run run) {
                run.provenance.set("command_line",
                                   "gridcube replay " + shell_quote(invocation.operands[i]));
                writer.add(run);
              });
    writer.publish();
  }
  return files;
}

void make_report(const Invocation& invocation) {
  if (!invocation.world.is_root()) return;
  const Settings& settings = invocation.settings;
  const std::filesystem::path page = output_path(invocation, ".html");
  const ScratchFolder scratch;
  report::write_report(
      results_of(invocation, scratch), page,
      {settings.flag(force_parameter), settings.get(efficiency_parameter, parse_share),
       settings.text(report_plots),
       settings.get(report_plot_format, one_of<report::PlotFormat>(report::plot_format_names)),
       settings.text(report_summary), settings.text(report_baseline)});
  fmt::print("{}\n", settings.flag(json_parameter) ? to_json(Record{}.set("report", page.string()))
                                                   : "Report: " + page.string());
}

}  // namespace

Command report_command() {
  return {"report",
          "Make one offline HTML page from result files",
          with_output(std::array{&efficiency_parameter, &report_baseline, &report_plots,
                                 &report_plot_format, &report_summary}),
          {},
          "Result files, or folders of them",
          make_report};
}

}  // namespace gridcube::cli
