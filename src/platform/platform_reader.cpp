#include "gridcube/platform/platform_reader.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "gridcube/core/quantity.hpp"
#include "gridcube/platform/simgrid_platform.hpp"
#include "platform/machine_file.hpp"

namespace gridcube {
namespace {

constexpr std::array given_by_platform_file{&topology_parameter, &machine_parameter::latency,
                                            &machine_parameter::bandwidth};

Platform read_platform_file(const Settings& point) {
  for (const Parameter* option : given_by_platform_file)
    point.refuse(*option, "the platform file gives the links and their routes.");
  return read_simgrid_machine(point.text(machine_parameter::platform));
}

Platform read_network_of(const Settings& point, const Settings& settings) {
  using namespace machine_parameter;
  const std::filesystem::path folder =
      point.has(topology_parameter) ? "" : std::filesystem::path(point.text(machine)).parent_path();
  return {
      .topology = settings.get(topology_parameter,
                               [&](std::string_view text) { return parse_topology(text, folder); }),
      .link = {settings.get(latency, parse_latency), settings.get(bandwidth, parse_bandwidth)}};
}

// The choices of `stronger`, after those of `weaker` for the other collectives.
std::string merge_algorithms(std::string_view weaker, std::string_view stronger) {
  if (weaker.empty() || stronger.empty()) return std::string(weaker).append(stronger);
  const auto collective = [](std::string_view choice) {
    return lower_case(trim(choice.substr(0, choice.find('='))));
  };
  std::vector<std::string_view> choices = split(weaker, '+');
  for (const std::string_view choice : split(stronger, '+'))
    std::erase_if(choices, [&](auto other) { return collective(other) == collective(choice); });
  choices.push_back(stronger);
  return fmt::to_string(fmt::join(choices, "+"));
}

// Options of some of these names mean other things, so only the file is asked.
void read_file_only_keys(const Settings& file, bool gives_network, Platform& platform) {
  using namespace machine_key;
  if (const auto count = file.find(cores, whole_in(1, limits::nodes)))
    platform.node.cores = static_cast<std::int32_t>(*count);
  if (const auto each = file.find(speed, parse_speed))
    platform.speed = {Distribution::Shape::constant, *each};
  platform.node.cache_bytes = file.find(cache, parse_bytes).value_or(0);
  platform.node.cache_bytes_per_s = file.find(cache_bandwidth, parse_bandwidth).value_or(INFINITY);
  platform.mpi.matching = file.find(matching, parse_latency).value_or(Duration{});
  platform.mpi.packing = file.find(packing, parse_latency).value_or(Duration{});
  if (!gives_network) return;
  platform.port = {file.find(port_latency, parse_latency).value_or(Duration{}),
                   file.find(port_gap, parse_latency).value_or(Duration{})};
  platform.burst_bytes = file.find(burst, parse_bytes).value_or(0);
}

void read_calibration(MachineFile file, const Settings& point, Platform& platform) {
  // What was found about one library says nothing of another. A vendor's is another than any.
  const bool is_same_library =
      !point.has(machine_parameter::library) ||
      (file.rules.empty() && lower_case(platform.mpi.library) ==
                                 lower_case(file.settings.text(machine_parameter::library)));
  if (is_same_library) platform.mpi.rules = std::move(file.rules);
  for (SlowdownCurve& curve : file.slowdowns) {
    if (is_same_library || curve.call == SlowdownCurve::send)
      platform.mpi.slowdowns.push_back(std::move(curve));
  }
  platform.origin = std::move(file.origin);
  platform.origin.is_altered =
      std::ranges::any_of(machine_parameters(), [&](const Parameter* option) {
        const bool is_cost =
            !option->scenario_key.empty() || option == &machine_parameter::platform;
        return is_cost && point.has(*option);
      });
  platform.rates = std::move(file.rates);
  platform.mpi_times = std::move(file.mpi_times);
}

}  // namespace

Parameters machine_parameters() {
  using namespace machine_parameter;
  static constexpr std::array all{&machine,        &platform,         &topology_parameter,
                                  &ranks_per_node, &latency,          &bandwidth,
                                  &delay,          &switching,        &node_latency,
                                  &node_bandwidth, &memory_bandwidth, &reduce_bandwidth,
                                  &library,        &algorithm,        &eager,
                                  &overhead};
  return all;
}

Platform read_platform(const Settings& point) {
  using namespace machine_parameter;
  MachineFile file = point.has(machine) ? read_machine_file(point.text(machine)) : MachineFile{};
  Settings settings = file.settings;
  settings.override_with(point);
  Platform result =
      point.has(platform) ? read_platform_file(point) : read_network_of(point, settings);

  const auto read = [&](auto& value, const Parameter& parameter, auto parse) {
    if (settings.has(parameter)) value = settings.get(parameter, parse);
  };
  read(result.delay, delay, parse_non_negative);
  read(result.switching, switching, one_of<Switching>(switching_names));
  read(result.node.pair.latency, node_latency, parse_latency);
  read(result.node.pair.bytes_per_s, node_bandwidth, parse_bandwidth);
  read(result.node.memory_bytes_per_s, memory_bandwidth, parse_bandwidth);
  read(result.node.reduce_bytes_per_s, reduce_bandwidth, parse_bandwidth);
  read(result.mpi.eager_bytes, eager, parse_size);
  read(result.mpi.overhead, overhead, parse_latency);
  result.mpi.library = settings.text(library);
  result.mpi.algorithms = merge_algorithms(file.settings.text(algorithm), point.text(algorithm));

  read_file_only_keys(file.settings, !point.has(platform), result);
  read_calibration(std::move(file), point, result);
  result.seed = point.seed();
  return result;
}

void add_defaults_replaced_by_files(const Settings& point,
                                    std::vector<const Parameter*>& replaced) {
  using namespace machine_parameter;
  for (const Parameter* option : machine_parameters()) {
    const bool by_machine = point.has(machine) && !option->scenario_key.empty();
    const bool by_platform =
        point.has(platform) &&
        (option == &switching || std::ranges::count(given_by_platform_file, option) > 0);
    if (!point.has(*option) && (by_machine || by_platform)) replaced.push_back(option);
  }
}

}  // namespace gridcube
