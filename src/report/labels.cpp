#include "report/labels.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "gridcube/core/grouping.hpp"
#include "gridcube/core/quantity.hpp"

namespace gridcube::report {
namespace {

std::string three_digits(double value) { return fmt::format("{:.3g}", value); }

std::string format_bandwidth(double bytes_per_s) {
  return std::isinf(bytes_per_s) ? "no limit" : format_bytes(bytes_per_s) + "/s";
}

// From the least of one figure to the greatest of another, which may be the same one.
std::string range_of(const Runs& runs, const std::string& least_key, const std::string& most_key,
                     std::string (*format)(double)) {
  const std::string least = format(std::ranges::min(values_of(runs, least_key)));
  const std::string most = format(std::ranges::max(values_of(runs, most_key)));
  return least == most ? least : fmt::format("{} to {}", least, most);
}

// Of the run that lies furthest beyond it.
std::string describe_calibration(const Runs& runs) {
  const StoredRun* furthest = std::ranges::max(runs, {}, [](const StoredRun* one) {
    return one->attributes.has("extrapolation") ? one->attributes.number("extrapolation") : 0;
  });
  const Record& run = furthest->attributes;
  return run.has("calibration") ? " " + run.text("calibration") : "";
}

std::string describe_machine(const Runs& runs) {
  const Record& run = runs[0]->attributes;
  const auto range = [&](const std::string& key, std::string (*format)(double)) {
    return range_of(runs, key, key, format);
  };
  const bool wall = run.text("clock") == "wall";
  std::string text = wall ? fmt::format("Measured on {}.", run.text("processor"))
                          : "Emulated: work is charged by the model.";
  if (wall && run.text("work") == "sleep") text += " Work was slept through.";
  if (run.has("time_scale"))
    text += fmt::format(" Times are scenario seconds, {} to a real second.",
                        range("time_scale", three_digits));
  if (run.has("distortion_percent"))
    text += fmt::format(" Real delays added {}%.", range("distortion_percent", three_digits));
  if (run.has("timed_by"))
    text += fmt::format(" Timed by {}, with {} threads to a rank.", run.text("timed_by"),
                        run.text("threads"));
  if (run.text("links") == "real") return text + " Links were real.";

  Texts model;
  if (run.has("speed_per_s")) model.push_back(range("speed_per_s", three_digits) + " operations/s");
  if (run.has("min_speed_per_s"))
    model.push_back(range_of(runs, "min_speed_per_s", "max_speed_per_s", three_digits) +
                    " instructions/s");
  for (const std::string level : {"", "network", "cluster", "grid"}) {
    const std::string prefix = level.empty() ? "" : level + '_';
    if (!run.has(prefix + "latency_s")) continue;
    model.push_back(fmt::format("{}{}links of {} and {}", level, level.empty() ? "" : " ",
                                range(prefix + "latency_s", format_seconds),
                                range(prefix + "bandwidth_bytes_per_s", format_bandwidth)));
  }
  if (run.has("routes") && run.text("routes") != "levels")
    model.back() += ", which are estimates of the routes of " + run.text("routes");
  if (run.has("port_latency_s"))
    model.push_back("ports that add " + range("port_latency_s", format_seconds));
  if (run.has("node_latency_s"))
    model.push_back(fmt::format("{} and {} inside a node", range("node_latency_s", format_seconds),
                                range("node_bandwidth_bytes_per_s", format_bandwidth)));
  if (run.has("library")) model.push_back("the collectives of " + run.text("library"));
  if (run.has("delay") && run.number("delay") != 1)
    model.push_back("a delay multiplier of " + range("delay", three_digits));
  if (!model.empty()) text += fmt::format(" The model has {}.", fmt::join(model, ", "));
  return text + describe_calibration(runs);
}

}  // namespace

std::string program_label(const Record& run) {
  const std::string line = run.text("program");
  return line.size() > 30
             ? std::filesystem::path(line.substr(0, line.find(' '))).filename().string()
             : line;
}

std::string clock_label(const Record& run) {
  return run.text("clock") == "wall" ? "measured, wall clock" : "emulated, virtual clock";
}

void describe_machines(Page& page, std::span<const Runs> groups, const Differences& differences) {
  struct Described {
    std::string name;
    std::string machine;
  };
  std::vector<Described> all;
  for (const Runs& group : groups) {
    const std::string name = differences.name(group[0]->attributes);
    all.push_back(
        {name.empty() ? clock_label(group[0]->attributes) : name, describe_machine(group)});
  }
  const auto alike = group_by(all, [](const Described& one) { return one.machine; });
  if (alike.size() == 1) return page.paragraph(all[0].machine);
  constexpr std::size_t most_paragraphs = 4;
  if (all.size() > most_paragraphs) {
    std::vector<Texts> rows{{"runs", "machine"}};
    for (const Described& one : all) rows.push_back({one.name, one.machine});
    return page.table("What each ran on", rows);
  }
  for (const Described& one : all) page.paragraph(fmt::format("{}: {}", one.name, one.machine));
}

void describe_inputs(Page& page, const Runs& runs) {
  const auto notes = [](const Record& run) {
    const std::string file = run.text("parameter_workload") + run.text("parameter_requests");
    std::string text;
    if (!run.text("skipped_reasons").empty())
      text += fmt::format(" Jobs skipped: {}.", run.text("skipped_reasons"));
    if (!run.text("input_notes").empty())
      text += fmt::format(" Notes: {}.", run.text("input_notes"));
    return text.empty() ? text : fmt::format("{}:{}", file.empty() ? "The workload" : file, text);
  };
  for (const Runs& alike : group_runs(runs, notes)) {
    if (const std::string text = notes(alike[0]->attributes); !text.empty()) page.paragraph(text);
  }
}

}  // namespace gridcube::report
