#include "report/plot.hpp"

#include <fmt/ranges.h>

#include <cmath>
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

namespace {

// A gnuplot expression for up to `most` lines.
std::string wrapped_text(std::string_view text, std::size_t width, int most) {
  Texts lines;
  for (; text.size() > width && std::ssize(lines) + 1 < most;) {
    std::size_t end = text.rfind(" (", width);
    if (end == std::string_view::npos || end < width / 3) end = text.rfind(' ', width);
    if (end == std::string_view::npos) end = text.find(' ');
    if (end == std::string_view::npos) break;
    lines.push_back(plot_text(fmt::format("{:.{}}", text.substr(0, end), width)));
    text.remove_prefix(end + 1);
  }
  lines.push_back(
      plot_text(text.size() > width ? fmt::format("{:.{}}…", text, width - 1) : std::string(text)));
  return fmt::to_string(fmt::join(lines, R"(."\n".)"));
}

}  // namespace

PlotFormat plot_format_of(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension().string());
  if (extension != ".svg" && extension != ".pdf")
    throw bad_input("{} is neither an .svg nor a .pdf file.\nGive --plot one of those.",
                    file.string());
  return extension == ".svg" ? PlotFormat::svg : PlotFormat::pdf;
}

std::string colour(std::size_t series) {
  // Okabe and Ito's palette, without its yellow.
  constexpr std::array colours{"0072B2", "D55E00", "009E73", "E69F00",
                               "CC79A7", "56B4E9", "000000"};
  return fmt::format("lc rgb '#{}'", colours[series % colours.size()]);
}

Plot::Plot(std::string_view title, std::string_view x_label, std::string_view y_label)
    : title_(title) {
  set("title " + wrapped_text(title, 54, 4))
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
  Series& series = series_.emplace_back();
  series.style = fmt::format("{} {}", style,
                             label.empty() ? "notitle" : "title " + wrapped_text(label, 52, 1));
  key_letters_ += label.size() > 20 ? 40 : static_cast<int>(label.size());
  series.rows = fmt::format("# {}\n", series.style);
  for (const Numbers& row : rows) series.rows += fmt::format("{:.9g}\n", fmt::join(row, " "));
  return *this;
}

Plot& Plot::count_axis(double least, double most) {
  const double room = std::max(std::pow(most / least, 0.03), 1.03);
  // Longer numbers need more room.
  const double most_tics = most < 1e4 ? 9 : 6;
  const double step = std::exp2(std::max(std::ceil(std::log2(most / least) / most_tics), 1.0));
  return set("logscale x 2")
      .set("format x '%.0f'")
      .set(fmt::format("xrange [{}:{}]", least / room, most * room))
      .set(fmt::format("xtics {}, {} logscale", least, step))
      .unset("mxtics");
}

Plot& Plot::name_tics(char axis, const Texts& names) {
  Texts tics;
  for (const std::string& name : names) {
    // A tic's label is a format.
    std::string label;
    for (const char letter : wrapped_text(name, 22, 3)) label.append(letter == '%' ? 2 : 1, letter);
    tics.push_back(fmt::format("{} {}", label, tics.size()));
  }
  return set(fmt::format("{}tics ({})", axis, fmt::join(tics, ", ")));
}

std::string Plot::data() const {
  std::string all;
  for (const Series& series : series_) all += series.rows + "\n\n";
  return all;
}

std::string Plot::script(std::string_view name, PlotFormat format) const {
  Texts parts;
  for (const Series& series : series_)
    parts.push_back(fmt::format("'{}.dat' index {} {}", name, parts.size(), series.style));
  // A long key must not squeeze the plot.
  const int height = 440 + std::max(key_letters_ / 40 - 2, 0) * 22;
  const std::string terminal =
      format == PlotFormat::svg
          ? fmt::format("svg size 560,{} dynamic font 'sans-serif,14' background 'white'", height)
          : fmt::format("pdfcairo size 5.6in,{}in font 'sans,14'", height / 100.0);
  return fmt::format("reset\nset terminal {} noenhanced\nset output '{}.{}'\n{}plot {}\n", terminal,
                     name, name_of(format, plot_format_names), setup_,
                     fmt::join(parts, ", \\\n     "));
}

Texts draw_plots(std::span<const Plot> plots, PlotFormat format) {
  if (plots.empty()) return {};
  const ScratchFolder scratch;
  std::ofstream script(scratch.path() / "script");
  for (std::size_t i = 0; i < plots.size(); ++i) {
    std::ofstream(scratch.path() / fmt::format("{}.dat", i)) << plots[i].data();
    script << plots[i].script(std::to_string(i), format);
  }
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
                     << std::ifstream(
                            scratch.path() /
                                fmt::format("{}.{}", i, name_of(format, plot_format_names)),
                            std::ios::binary)
                            .rdbuf())
                        .str());
  }
  return files;
}

}  // namespace gridcube::report
