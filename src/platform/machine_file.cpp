#include "platform/machine_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "core/toml_file.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/platform/platform_reader.hpp"

namespace gridcube {
namespace {

constexpr std::string_view machine_format_version = "1";

void check_machine_version(const TomlFile& toml, const std::filesystem::path& file) {
  const toml::node* version = toml.root().get("format_version");
  if (version == nullptr || toml.text(*version) == machine_format_version) return;
  throw bad_input("{} has format version {}, which needs a newer gridcube.", file.string(),
                  toml.text(*version));
}

Settings read_machine_keys(const TomlFile& toml) {
  using machine_parameter::algorithm;
  std::vector<const Parameter*> keys{&node_cores_key, &node_speed_key};
  std::ranges::copy(machine_parameters(), std::back_inserter(keys));
  std::vector<std::string> others{"format_version", "rate", "mpi"};
  std::vector<std::string> choices;
  const toml::table* table = toml.root().at_path(algorithm.scenario_key).as_table();
  if (table != nullptr) {
    for (const auto& [collective, choice] : *table) {
      others.push_back(fmt::format("{}.{}", algorithm.scenario_key, collective.str()));
      choices.push_back(fmt::format("{}={}", collective.str(), toml.text(choice)));
    }
  }
  Settings settings =
      toml.settings(keys, std::vector<std::string_view>(others.begin(), others.end()));
  if (!choices.empty())
    settings.set(algorithm, fmt::to_string(fmt::join(choices, "+")), toml.place(*table));
  return settings;
}

std::string toml_string(const std::string& text) {
  return (std::ostringstream{} << toml::value<std::string>(text)).str();
}

std::string text_from_any_folder(const ChosenTopology& topology) {
  if (topology.file.empty()) return topology.name;
  // The name ends in the file's own, and any parameters.
  return std::filesystem::absolute(topology.file)
      .replace_filename(std::filesystem::path(topology.name).filename());
}

// Writes keys under their tables' headings, and so writes no table that has no key.
class MachineFileWriter {
 public:
  void put(const Parameter& parameter, std::string_view value) {
    const std::vector<std::string_view> parts = split(parameter.scenario_key, '.');
    if (parts[0] != table_) text += fmt::format("\n[{}]\n", parts[0]);
    table_ = parts[0];
    text += fmt::format("{} = {}\n", parts[1], value);
  }
  void put_text(const Parameter& parameter, const std::string& value) {
    if (!value.empty() && value != parameter.fallback) put(parameter, toml_string(value));
  }
  // A free cost is written only where it is not the default.
  void put_time(const Parameter& parameter, Duration time) {
    if (time != Duration{} || !parameter.fallback.empty())
      put(parameter, fmt::format("\"{}ns\"", time.count()));
  }
  void put_bandwidth(const Parameter& parameter, double bytes_per_s) {
    if (std::isfinite(bytes_per_s) || !parameter.fallback.empty())
      put(parameter, fmt::format("{:.4e}  # bytes per second", bytes_per_s));
  }

  std::string text = fmt::format("format_version = {}\n", machine_format_version);

 private:
  std::string_view table_;
};

}  // namespace

MachineFile read_machine_file(const std::filesystem::path& file) {
  const TomlFile toml(file);
  check_machine_version(toml, file);
  MachineFile machine{read_machine_keys(toml)};
  for (const toml::table* rate : toml.tables(
           "rate", std::to_array<std::string_view>({"program", "nodes", "size", "speed"}))) {
    machine.rates[toml.get(*rate, "program", lower_case)].push_back(
        {toml.get(*rate, "size", parse_positive),
         toml.get(*rate, "nodes", whole_in(1, limits::nodes)),
         toml.get(*rate, "speed", parse_speed)});
  }
  for (auto& program : machine.rates) std::ranges::sort(program.second, {}, &Rate::size);
  for (const toml::table* time :
       toml.tables("mpi", std::to_array<std::string_view>({"bytes", "seconds"}))) {
    machine.mpi_times.push_back(
        {toml.get(*time, "bytes", parse_positive), toml.get(*time, "seconds", parse_positive)});
  }
  std::ranges::sort(machine.mpi_times, {}, &TimedSize::bytes);
  return machine;
}

std::string to_toml(const Platform& platform) {
  using namespace machine_parameter;
  MachineFileWriter file;
  if (platform.node.cores != 1) file.put(node_cores_key, fmt::to_string(platform.node.cores));
  if (platform.speed.first != Platform{}.speed.first)
    file.put(node_speed_key, fmt::format("{:.4e}", platform.speed.first));
  file.put_time(node_latency, platform.node.pair.latency);
  file.put_bandwidth(node_bandwidth, platform.node.pair.bytes_per_s);
  file.put_bandwidth(memory_bandwidth, platform.node.memory_bytes_per_s);
  file.put_bandwidth(reduce_bandwidth, platform.node.reduce_bytes_per_s);

  file.put_time(latency, platform.link.latency);
  file.put_bandwidth(bandwidth, platform.link.bytes_per_s);

  file.put_text(topology_parameter, text_from_any_folder(platform.topology));
  file.put_text(switching, name_of(platform.switching, switching_names));
  if (platform.delay != 1) file.put(delay, fmt::to_string(platform.delay));

  file.put_text(library, platform.mpi.library);
  file.put_text(algorithm, platform.mpi.algorithms);
  if (platform.mpi.eager_bytes) file.put(eager, fmt::to_string(*platform.mpi.eager_bytes));
  file.put_time(overhead, platform.mpi.overhead);

  for (const auto& [program, rates] : platform.rates) {
    for (const Rate& rate : rates) {
      file.text +=
          fmt::format("\n[[rate]]\nprogram = {}\nnodes = {}\nsize = {:.0f}\nspeed = {:.4e}\n",
                      toml_string(program), rate.nodes, rate.size, rate.operations_per_s);
    }
  }
  for (const TimedSize& time : platform.mpi_times) {
    file.text +=
        fmt::format("\n[[mpi]]\nbytes = {:.0f}\nseconds = {:.4e}\n", time.bytes, time.seconds);
  }
  return file.text;
}

}  // namespace gridcube
