#pragma once

#include <array>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace gridcube::report {

enum class PlotFormat { svg, pdf };
inline constexpr auto plot_format_names = std::to_array<std::string_view>({"svg", "pdf"});

struct ReportOptions {
  bool replace = false;
  double least_efficiency = 0.7;
  // If not empty, a folder that also gets each plot as a file, with its data and its script.
  std::filesystem::path plots;
  PlotFormat plot_format = PlotFormat::svg;
  // If not empty, a result file that gets all the runs without their large tables.
  std::filesystem::path summary;
  // The policy that the others are compared with. Empty for `none`, or else the first.
  std::string baseline;
};

// One page that needs no network, from result files or folders of them. gnuplot draws the plots.
void write_report(std::span<const std::filesystem::path> inputs, const std::filesystem::path& file,
                  const ReportOptions& options);

}  // namespace gridcube::report
