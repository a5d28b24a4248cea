#include "balance/scenario_file.hpp"

#include "balance/machine_reader.hpp"
#include "core/line_reader.hpp"
#include "core/toml_file.hpp"
#include "gridcube/core/quantity.hpp"

namespace gridcube::balance {
namespace {

Placed placed(const TomlFile& file, const toml::table& table, std::string_view key) {
  std::string text = file.get(table, key, [](const std::string& value) { return value; });
  return {std::move(text), fmt::format("{}: {}", file.place(*table.get(key)), key)};
}

std::vector<std::int32_t> parse_networks(std::string_view text) {
  if (!text.starts_with('['))
    throw bad_input("{} is not a list.\nGive each network's PEs, like [4, 8].", quote(text));
  std::vector<std::int32_t> sizes;
  for (const std::string_view size : split(text.substr(1, text.size() - 2), ',')) {
    sizes.push_back(static_cast<std::int32_t>(parse_whole(size, 1, limits::nodes)));
  }
  return sizes;
}

ScenarioFile::Event read_event(const TomlFile& file, const toml::table& table) {
  Change change{file.get(table, "at", parse_duration),
                file.get(table, "action", one_of<Action>(action_names))};
  if (change.action == Action::speed) {
    change.speed = file.get(table, "speed", parse_speed);
  } else if (table.contains("speed")) {
    throw bad_input("{}: only a `speed` event takes a speed.\nAdd one for the same time.",
                    file.place(table));
  }
  return {change, placed(file, table, "target")};
}

}  // namespace

ScenarioFile::ScenarioFile(const Settings& options) {
  if (options.has(parameter::scenario)) {
    const TomlFile file(options.text(parameter::scenario));
    text = read_text(options.text(parameter::scenario));
    settings =
        file.settings(parameters(), std::to_array<std::string_view>({"grid.cluster", "event"}));
    for (const toml::table* cluster :
         file.tables("grid.cluster", std::to_array<std::string_view>({"networks", "speed"}))) {
      shape.push_back(file.get(*cluster, "networks", parse_networks));
      cluster_speeds.push_back(cluster->contains("speed")
                                   ? std::optional{placed(file, *cluster, "speed")}
                                   : std::nullopt);
    }
    for (const toml::table* event : file.tables(
             "event", std::to_array<std::string_view>({"at", "action", "target", "speed"}))) {
      events.push_back(read_event(file, *event));
    }
    if (!shape.empty()) {
      for (const Parameter* other :
           {&parameter::grid, &parameter::platform, &parameter::machine, &parameter::topology})
        settings.refuse(*other, "the [[grid.cluster]] tables already give the grid.");
    }
  }
  // A workload or a grid on the command line replaces the file's, whichever kind each is.
  if (options.has(parameter::workload)) {
    settings.unset(parameter::tasks).unset(parameter::instructions).unset(parameter::arrivals);
  }
  if (options.has(parameter::grid) || names_machine(options)) {
    settings.unset(parameter::grid).unset(parameter::platform).unset(parameter::topology);
    shape.clear();
  }
  // A machine file also describes the nodes of another platform or topology.
  if (options.has(parameter::grid))
    settings.unset(parameter::machine).unset(parameter::nodes).unset(parameter::ranks_per_node);
  if (shape.empty() || options.has(parameter::speed)) cluster_speeds.clear();
  settings.override_with(options);
}

}  // namespace gridcube::balance
