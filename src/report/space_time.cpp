#include "report/space_time.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "gridcube/core/quantity.hpp"
#include "report/labels.hpp"
#include "report/time_axis.hpp"

namespace gridcube::report {
namespace {

constexpr std::int64_t most_drawn_ranks = 16;
constexpr std::size_t most_drawn_states = 60;

// The first `ranks`, for some of the time.
struct Window {
  std::int64_t ranks = 0;
  double from_s = 0;
  double to_s = 0;

  bool holds(std::int64_t rank, double start_s, double finish_s) const {
    return rank < ranks && finish_s > from_s && start_s < to_s;
  }
  double since_start(double time_s) const { return std::clamp(time_s, from_s, to_s) - from_s; }
};

class Timeline {
 public:
  explicit Timeline(const StoredRun& run)
      : run_(run),
        table_(run.read("timeline")),
        rank_(table_.integers("rank")),
        start_s_(table_.numbers("start_s")),
        finish_s_(table_.numbers("finish_s")),
        state_(table_.texts("state")),
        whole_{static_cast<std::int64_t>(run.attributes.number("processes")), 0,
               finish_s_.empty() ? 0 : std::ranges::max(finish_s_)} {}

  void add_to(Page& page) const {
    if (whole_.to_s == 0) return;
    const Window part = legible_window();
    const bool is_whole = part.ranks == whole_.ranks && part.to_s - part.from_s == whole_.to_s;
    if (!is_whole && std::ranges::count(state_, "compute") > 0) page.add(overview());
    page.add(close_up(part, is_whole));
  }

 private:
  // From the middle of the run, as long as no rank has too many states to be seen.
  Window legible_window() const {
    Window window{std::min(whole_.ranks, most_drawn_ranks), 0, whole_.to_s};
    std::vector<Numbers> starts_s(window.ranks);
    for (std::size_t i = 0; i < rank_.size() && rank_[i] < window.ranks; ++i) {
      if (finish_s_[i] > start_s_[i]) starts_s[rank_[i]].push_back(start_s_[i]);
    }
    const Numbers& busiest = *std::ranges::max_element(starts_s, {}, &Numbers::size);
    if (busiest.size() <= most_drawn_states) return window;
    const std::size_t first = (busiest.size() - most_drawn_states) / 2;
    return {window.ranks, busiest[first], busiest[first + most_drawn_states - 1]};
  }

  Plot blank(std::string_view what, std::string_view time_label, const Window& window) const {
    Plot plot(fmt::format("{} on {} ranks: {} ({})", program_label(run_.attributes), whole_.ranks,
                          what, clock_label(run_.attributes)),
              time_label, "rank");
    set_linear_time_axis(plot, "x", 0, window.to_s - window.from_s);
    return plot.unset("grid")
        .set(fmt::format("yrange [{}:-0.5]", static_cast<double>(window.ranks) - 0.5))
        .set(fmt::format("ytics {}", std::bit_ceil<std::uint64_t>((window.ranks + 7) / 8)));
  }

  Plot overview() const {
    constexpr std::int64_t columns = 160;
    const std::int64_t rows = std::min<std::int64_t>(whole_.ranks, 64);
    const double step_s = whole_.to_s / columns;
    Numbers busy_s(rows * columns);
    for (std::size_t i = 0; i < rank_.size(); ++i) {
      if (state_[i] != "compute") continue;
      for (auto column = static_cast<std::int64_t>(start_s_[i] / step_s); column < columns;
           ++column) {
        const double left_s = static_cast<double>(column) * step_s;
        if (left_s >= finish_s_[i]) break;
        busy_s.at(rank_[i] * rows / whole_.ranks * columns + column) +=
            std::min(finish_s_[i], left_s + step_s) - std::max(start_s_[i], left_s);
      }
    }
    std::vector<Numbers> pixels;
    // gnuplot needs two rows to size them.
    for (std::int64_t shown = std::max<std::int64_t>(rows, 2), cell = 0; cell < shown * columns;
         ++cell) {
      const std::int64_t row = std::min(cell / columns, rows - 1);
      const std::int64_t members =
          ((row + 1) * whole_.ranks + rows - 1) / rows - (row * whole_.ranks + rows - 1) / rows;
      pixels.push_back(
          {(static_cast<double>(cell % columns) + 0.5) * step_s,
           (std::floor(static_cast<double>(cell) / columns) + 0.5) *
                   static_cast<double>(whole_.ranks) / static_cast<double>(shown) -
               0.5,
           100 * busy_s[row * columns + cell % columns] / step_s / static_cast<double>(members)});
    }
    const double least =
        std::ranges::min(pixels, {}, [](const Numbers& pixel) { return pixel[2]; })[2];
    return blank("the whole run", "time", whole_)
        .set("palette defined (0 '#E69F00', 0.5 '#f2f2f2', 1 '#0072B2')")
        .set(fmt::format("cbrange [{}:100]", std::min(std::floor(least / 10) * 10, 90.0)))
        .set("cblabel 'computing (% of the time)'")
        .add("", pixels, "with image");
  }

  void add_states(Plot& plot, const Window& window) const {
    std::map<std::string, std::vector<Numbers>> boxes;
    std::map<std::string, double> totals_s{{"compute", INFINITY}};
    for (std::size_t i = 0; i < rank_.size(); ++i) {
      if (!window.holds(rank_[i], start_s_[i], finish_s_[i]) || finish_s_[i] == start_s_[i])
        continue;
      const auto row = static_cast<double>(rank_[i]);
      const double left_s = window.since_start(start_s_[i]);
      boxes[state_[i]].push_back(
          {left_s, row, left_s, window.since_start(finish_s_[i]), row - 0.36, row + 0.36});
      totals_s[state_[i]] += finish_s_[i] - start_s_[i];
    }
    std::multimap<double, std::string, std::greater<>> longest_first;
    for (const auto& [state, total_s] : totals_s) longest_first.emplace(total_s, state);
    constexpr std::array colours{"9ecae1", "E69F00", "D55E00", "009E73", "CC79A7"};
    std::vector<Numbers> others;
    for (std::size_t series = 0; const auto& [total_s, state] : longest_first) {
      if (series < colours.size()) {
        plot.add(state, boxes[state],
                 fmt::format("with boxxyerror lc rgb '#{}'", colours.at(series++)));
      } else {
        others.insert(others.end(), boxes[state].begin(), boxes[state].end());
      }
    }
    plot.add("other calls", others, "with boxxyerror lc rgb '#999999'");
  }

  void add_messages(Plot& plot, const Window& window) const {
    const Table messages = run_.read("messages");
    const Integers& from = messages.integers("from");
    const Integers& to = messages.integers("to");
    const Numbers& sent_s = messages.numbers("sent_s");
    const Numbers& received_s = messages.numbers("received_s");
    std::vector<Numbers> arrows;
    for (std::size_t i = 0; i < from.size(); ++i) {
      if (std::max(from[i], to[i]) < window.ranks && sent_s[i] >= window.from_s &&
          received_s[i] <= window.to_s)
        arrows.push_back({sent_s[i] - window.from_s, static_cast<double>(from[i]),
                          received_s[i] - sent_s[i], static_cast<double>(to[i] - from[i])});
    }
    // More would hide the states.
    if (arrows.size() <= 200)
      plot.add("message", arrows,
               "with vectors filled size screen 0.008,20 fixed lw 0.6 lc rgb '#444444'");
  }

  void add_critical_work(Plot& plot, const Window& window) const {
    if (run_.attributes.number("critical_path_is_merged") != 0) return;
    const Table path = run_.read("critical_path");
    const Texts kinds = path.texts("kind");
    // That of an MPI benchmark is scaled to one call.
    const double scale = whole_.to_s / run_.attributes.number("diagnosed_s");
    std::vector<Numbers> lines;
    for (std::size_t i = 0; i < kinds.size(); ++i) {
      const double start_s = scale * path.numbers("start_s")[i];
      const double finish_s = scale * path.numbers("finish_s")[i];
      const std::int64_t rank = path.integers("rank")[i];
      if (kinds[i] == "compute" && window.holds(rank, start_s, finish_s))
        lines.push_back({window.since_start(start_s), static_cast<double>(rank),
                         window.since_start(finish_s) - window.since_start(start_s), 0});
    }
    plot.add("critical path", lines, "with vectors nohead lw 2 lc rgb 'black'");
  }

  Plot close_up(const Window& window, bool is_whole) const {
    Plot plot =
        blank(is_whole ? "space and time" : "a part of the run",
              window.from_s > 0 ? "time after " + format_seconds(window.from_s) : "time", window);
    add_states(plot, window);
    add_messages(plot, window);
    add_critical_work(plot, window);
    return plot;
  }

  const StoredRun& run_;
  Table table_;
  const Integers& rank_;
  const Numbers& start_s_;
  const Numbers& finish_s_;
  Texts state_;
  Window whole_;
};

}  // namespace

void add_space_time(Page& page, const StoredRun& run) {
  if (run.has("timeline")) Timeline(run).add_to(page);
}

}  // namespace gridcube::report
