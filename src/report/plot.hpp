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

  bool empty() const { return series_.empty(); }
  const std::string& title() const { return title_; }
  std::string script() const;

 private:
  std::string title_;
  std::string setup_;
  Texts series_;
};

// A gnuplot string in which nothing is run or expanded.
std::string plot_text(std::string_view text);

// `lc` and the colour of that series.
std::string colour(std::size_t series);

// The contents of each plot's file.
Texts draw_plots(std::span<const Plot> plots, PlotFormat format);

}  // namespace gridcube::report
