#include "cli/balance_caption.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cli/input_caption.hpp"
#include "cli/text_table.hpp"

namespace gridcube::cli {
namespace {

std::string describe_balance_clock(std::span<const Record> runs) {
  if (runs[0].text("clock") != "wall")
    return "Virtual clock: all times are emulated, and work is charged.";
  std::set<std::string> efforts;
  for (const Record& run : runs)
    efforts.insert(run.text("work") == "cpu" ? "burnt on the CPU" : "slept through");
  return fmt::format(
      "Wall clock: measured on {}. Work is {}.\nTimes are scenario seconds, {} to a real second.",
      describe_ranks(runs), fmt::join(efforts, " or "), span_of(runs, "time_scale"));
}

std::string describe_balance_links(std::span<const Record> runs) {
  if (std::ranges::all_of(runs, [](const Record& run) { return run.text("links") == "real"; }))
    return "Links are real.";
  const std::string levels =
      fmt::format("network {}, cluster {}, grid {}", describe_link(runs, "network_"),
                  describe_link(runs, "cluster_"), describe_link(runs, "grid_"));
  // The points of one command all follow a machine's routes, or none does.
  if (runs[0].text("routes") == "levels")
    return fmt::format("Modelled links: {}.\nA group's members share its way out.", levels);
  std::set<std::string> routes;
  for (const Record& run : runs) routes.insert(run.text("routes"));
  return fmt::format("Modelled links: those of {}, along its routes.\nPolicies expect: {}.",
                     fmt::join(routes, " or "), levels);
}

}  // namespace

Texts balance_caption(std::span<const Record> runs) {
  const auto three_digits = [](double value) { return fmt::format("{:.3g}", value); };
  Texts lines{describe_balance_clock(runs)};
  lines.push_back(fmt::format("{} tasks on {} PEs{}; slowest {}, fastest {} instructions/s.",
                              span_of(runs, "tasks"), span_of(runs, "pes"),
                              std::get<bool>(runs[0]["fitted"]) ? " of the fitted scenario" : "",
                              span_of(runs, "min_speed_per_s", three_digits),
                              span_of(runs, "max_speed_per_s", three_digits)));
  add_input_caption(lines, runs);
  lines.push_back(describe_balance_links(runs));
  return lines;
}

}  // namespace gridcube::cli
