#include "report/plot.hpp"

#include <fmt/ranges.h>

#include <fstream>
#include <sstream>

#include "gridcube/core/process.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::report {

std::string plot_text(std::string_view text) {
  // Single quotes stop backticks and macros. Markup becomes its full-width look-alike, since
  // gnuplot copies some text into SVG as it is.
  std::string quoted = "'";
  constexpr std::size_t longest = 110;
  for (const char letter : text) {
    const bool continues_character = (letter & 0xC0) == 0x80;
    if (quoted.size() > longest && !continues_character) break;
    constexpr std::string_view special = "'`<>&\\";
    constexpr std::array stand_ins{"’", "‘", "＜", "＞", "＆", "＼"};
    if (const std::size_t found = special.find(letter); found != std::string_view::npos) {
      quoted += stand_ins[found];
    } else {
      quoted += std::iscntrl(static_cast<unsigned char>(letter)) != 0 ? ' ' : letter;
    }
  }
  return quoted + "'";
}

std::string colour(std::size_t series) {
  // Okabe and Ito's palette, without its yellow.
  constexpr std::array colours{"0072B2", "D55E00", "009E73", "E69F00",
                               "CC79A7", "56B4E9", "000000"};
  return fmt::format("lc rgb '#{}'", colours[series % colours.size()]);
}

Plot::Plot(std::string_view title, std::string_view x_label, std::string_view y_label)
    : title_(title) {
  set("title " + plot_text(title))
      .set("xlabel " + plot_text(x_label))
      .set("ylabel " + plot_text(y_label));
  set("key below Left reverse samplen 2 height 1")
      .set("grid lc rgb '#cccccc' dt 1 lw 0.5")
      .set("border 3")
      .set("tics nomirror out");
  set("style fill solid noborder").set("encoding utf8");
}

Plot& Plot::set(std::string_view option) {
  setup_ += fmt::format("set {}\n", option);
  return *this;
}

Plot& Plot::unset(std::string_view option) {
  setup_ += fmt::format("unset {}\n", option);
  return *this;
}

Plot& Plot::add(std::string_view label, const std::vector<Numbers>& rows, std::string_view style) {
  if (rows.empty()) return *this;
  const std::string block = fmt::format("$data{}", series_.size());
  setup_ += block + " << END\n";
  for (const Numbers& row : rows) setup_ += fmt::format("{:.9g}\n", fmt::join(row, " "));
  setup_ += "END\n";
  series_.push_back(fmt::format("{} {} {}", block, style,
                                label.empty() ? "notitle" : "title " + plot_text(label)));
  return *this;
}

Plot& Plot::name_tics(char axis, const Texts& names) {
  Texts tics;
  for (const std::string& name : names) {
    // A tic's label is a format.
    std::string label;
    for (const char letter : plot_text(name)) label.append(letter == '%' ? 2 : 1, letter);
    tics.push_back(fmt::format("{} {}", label, tics.size()));
  }
  return set(fmt::format("{}tics ({})", axis, fmt::join(tics, ", ")));
}

std::string Plot::script() const {
  return fmt::format("reset\n{}plot {}\n", setup_, fmt::join(series_, ", "));
}

Texts draw_plots(std::span<const Plot> plots, PlotFormat format) {
  if (plots.empty()) return {};
  const ScratchFolder scratch;
  std::ofstream script(scratch.path() / "script");
  script << (format == PlotFormat::svg
                 ? "set terminal svg size 680,460 dynamic noenhanced font 'sans-serif,13' "
                   "background 'white'\n"
                 : "set terminal pdfcairo size 6.8in,4.6in noenhanced font 'sans,12'\n");
  for (std::size_t i = 0; i < plots.size(); ++i)
    script << fmt::format("set output '{}'\n{}", i, plots[i].script());
  script.close();
  const std::string command = fmt::format("cd {} && gnuplot --default-settings script",
                                          shell_quote(scratch.path().string()));
  if (run_shell(command, scratch.path() / "log") != 0) {
    throw run_failed(
        "gnuplot could not draw the plots: {}\nCheck that it is installed; `scripts/setup` does "
        "that.",
        trim(tail_of(scratch.path() / "log", 400)));
  }
  Texts files;
  for (std::size_t i = 0; i < plots.size(); ++i) {
    files.push_back((std::ostringstream{}
                     << std::ifstream(scratch.path() / std::to_string(i), std::ios::binary).rdbuf())
                        .str());
  }
  return files;
}

}  // namespace gridcube::report
