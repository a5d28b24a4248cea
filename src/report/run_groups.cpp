#include "report/run_groups.hpp"
#include "gridcube/core/grouping.hpp"
#include "gridcube/core/quantity.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace gridcube::report {

std::vector<Runs> group_runs(const Runs& runs,
                             const std::function<std::string(const Record&)>& key) {
  return group_by(runs, [&](const StoredRun* run) { return key(run->attributes); });
}

Runs runs_with(const Runs& runs, std::string_view attribute) {
  Runs found;
  std::ranges::copy_if(runs, std::back_inserter(found),
                       [&](const StoredRun* run) { return run->attributes.has(attribute); });
  return found;
}

Namer::Namer(const Runs& runs, const Texts& ignored) {
  std::set<std::string> seen{"option_seed", "option_clock"};
  for (const std::string& name : ignored) seen.insert("option_" + name);
  const auto differs = [&](const std::string& key) {
    return std::ranges::any_of(runs, [&](const StoredRun* run) {
      return run->attributes.text(key) != runs[0]->attributes.text(key);
    });
  };
  for (const StoredRun* run : runs) {
    for (const Record::Field& field : run->attributes.fields()) {
      if (field.key.starts_with("option_") && seen.insert(field.key).second && differs(field.key))
        keys_.push_back(field.key);
    }
  }
  // Runs with the same options may still have read different files, or had other ranks to run on.
  for (const char* key :
       {"workload_crc32", "scenario_crc32", "recorded_command", "grid", "nodes", "processor"}) {
    if (std::ranges::count(ignored, key) > 0) continue;
    const auto alike =
        group_runs(runs, [&](const Record& run) { return run.text("clock") + (*this)(run); });
    const auto mixed = [&](const Runs& group) {
      return group_runs(group, [&](const Record& run) { return run.text(key); }).size() > 1;
    };
    if (std::ranges::any_of(alike, mixed)) keys_.emplace_back(key);
  }
}

std::string Namer::operator()(const Record& run) const {
  std::string name;
  for (const std::string& key : keys_) {
    if (!run.has(key)) continue;
    std::string word = key.substr(key.starts_with("option_") ? key.find('_') + 1 : 0);
    std::ranges::replace(word, '_', ' ');
    name += fmt::format("{}{}{}", name.empty() ? "" : ", ", word,
                        run.text(key) == "true" ? "" : " " + run.text(key));
  }
  return name;
}

std::string clock_label(const Record& run) {
  return run.text("clock") == "wall" ? "measured, wall clock" : "emulated, virtual clock";
}

std::string describe_machine(const Record& run) {
  const bool wall = run.text("clock") == "wall";
  std::string text = wall ? fmt::format("Measured on {}.", run.text("processor"))
                          : "Emulated: work is charged by the model.";
  if (wall && run.text("work") == "sleep") text += " Work was slept through.";
  if (run.has("time_scale"))
    text +=
        fmt::format(" Times are scenario seconds, {} to a real second.", run.text("time_scale"));
  if (run.has("distortion_percent"))
    text += fmt::format(" Real delays added {:.1f}%.", run.number("distortion_percent"));
  if (run.text("links") == "real") return text + " Links were real.";
  text += " The first run's model has";
  if (run.has("speed_per_s"))
    text += fmt::format(" {:.3g} operations/s and", run.number("speed_per_s"));
  if (run.has("min_speed_per_s"))
    text += fmt::format(" {:.3g} to {:.3g} instructions/s and", run.number("min_speed_per_s"),
                        run.number("max_speed_per_s"));
  for (const std::string level : {"", "network_", "cluster_", "grid_"}) {
    if (!run.has(level + "latency_s")) continue;
    const double rate = run.number(level + "bandwidth_bytes_per_s");
    text += fmt::format(" {}links of {} and {},",
                        level.empty() ? "" : level.substr(0, level.size() - 1) + " ",
                        format_seconds(run.number(level + "latency_s")),
                        std::isinf(rate) ? "no limit" : format_bytes(rate) + "/s");
  }
  text.back() = '.';
  return text;
}

Numbers values_of(const Runs& runs, std::string_view key) {
  Numbers values;
  for (const StoredRun* run : runs_with(runs, key)) values.push_back(run->attributes.number(key));
  return values;
}

}  // namespace gridcube::report
