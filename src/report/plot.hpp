#pragma once

#include <filesystem>
#include <span>

#include "gridcube/report/report.hpp"
#include "gridcube/results/run.hpp"

namespace gridcube::report {

// One gnuplot figure. Users' text may go into its titles, labels and `plot_text` alone.
class Plot {
 public:
  // As many as there are colours that colour-blind readers can tell apart.
  static constexpr std::size_t most_series = 7;

  Plot(std::string_view title, std::string_view x_label, std::string_view y_label);

  Plot& set(std::string_view option);
  Plot& unset(std::string_view option);
  // `style` follows the data in a `plot` command. An empty label leaves it out of the key.
  Plot& add(std::string_view label, const std::vector<Numbers>& rows, std::string_view style);
  // Names the positions 0, 1, ... of the axis `x` or `y`.
  Plot& name_tics(char axis, const Texts& names);
  // Makes x logarithmic, for numbers of ranks or nodes.
  Plot& count_axis(double least, double most);

  bool empty() const { return series_.empty(); }
  const std::string& title() const { return title_; }
  // Each series is a block, with two empty lines after it.
  std::string data() const;
  // It reads `NAME.dat`, and draws `NAME.svg` or `NAME.pdf`.
  std::string script(std::string_view name, PlotFormat format) const;

 private:
  struct Series {
    std::string rows;
    std::string style;
  };

  std::string title_;
  std::string setup_;
  std::vector<Series> series_;
  // A long label counts as a whole line of 40.
  int key_letters_ = 0;
};

// A gnuplot string in which nothing is run or expanded.
std::string plot_text(std::string_view text);

// `lc` and the colour of that series.
std::string colour(std::size_t series);

// From light to dark, for `set`.
inline constexpr std::string_view heat_palette =
    "palette defined (0 '#fde725', 0.25 '#5ec962', 0.5 '#21918c', 0.75 '#3b528b', 1 '#440154')";

// Whether values call for a logarithmic axis.
inline bool spans_decades(double least, double most) { return least > 0 && most >= 30 * least; }

PlotFormat plot_format_of(const std::filesystem::path& file);

// The contents of each plot's file.
Texts draw_plots(std::span<const Plot> plots, PlotFormat format);

}  // namespace gridcube::report
