#include "cli/recording.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "gridcube/report/report.hpp"

namespace gridcube::cli {
namespace {

constexpr Parameter report_efficiency{"efficiency", "", "0.7",
                                      "The level below which a node count is called inefficient",
                                      Parameter::Form::single};
constexpr Parameter report_plots{"plots", "", "", "A folder that also gets each plot as a file",
                                 Parameter::Form::path};
constexpr Parameter report_plot_format{"plot-format", "", "svg", "svg or pdf",
                                       Parameter::Form::single};

constexpr Parameter report_summary{
    "summary", "", "", "A small result file that also gets the runs, without their large tables",
    Parameter::Form::path};

void make_report(const Invocation& invocation) {
  if (!invocation.world.is_root()) return;
  const Settings& settings = invocation.settings;
  const std::filesystem::path page = output_path(invocation, ".html");
  report::write_report(
      std::vector<std::filesystem::path>(invocation.operands.begin(), invocation.operands.end()),
      page,
      {settings.flag(force_parameter), settings.get(report_efficiency, parse_share),
       settings.text(report_plots),
       settings.get(report_plot_format, one_of<report::PlotFormat>(report::plot_format_names)),
       settings.text(report_summary)});
  fmt::print("{}\n", settings.flag(json_parameter) ? to_json(Record{}.set("report", page.string()))
                                                   : "Report: " + page.string());
}

}  // namespace

Command report_command() {
  return {"report",
          "Make one offline HTML page from result files",
          with_output(
              std::array{&report_efficiency, &report_plots, &report_plot_format, &report_summary}),
          {},
          "Result files, or folders of them",
          make_report};
}

}  // namespace gridcube::cli
