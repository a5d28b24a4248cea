#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <sstream>

#include "gridcube/core/text.hpp"
#include "gridcube/platform/platform_reader.hpp"
#include "platform/machine_file.hpp"

namespace gridcube {
namespace {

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
  void put_bytes(const Parameter& parameter, double bytes) {
    if (bytes > 0) put(parameter, fmt::format("{:.0f}  # bytes", bytes));
  }
  void put_bandwidth(const Parameter& parameter, double bytes_per_s) {
    if (std::isfinite(bytes_per_s) || !parameter.fallback.empty())
      put(parameter, fmt::format("{:.4e}  # bytes per second", bytes_per_s));
  }

  std::string text = fmt::format("format_version = {}\n", machine_format_version);

 private:
  std::string_view table_;
};

std::string origin_table(const Origin& origin) {
  if (origin.source.empty()) return {};
  std::string text = fmt::format("\n[calibration]\nsource = {}\n", toml_string(origin.source));
  if (origin.nodes > 0)
    text += fmt::format("nodes = {}\nranks = {}\nbytes = {}\n", origin.nodes, origin.ranks,
                        origin.bytes);
  if (origin.assumptions.empty()) return text;
  text += "assumptions = [\n";
  for (const std::string& sentence : origin.assumptions)
    text += fmt::format("  {},\n", toml_string(sentence));
  return text + "]\n";
}

std::string rule_table(const AlgorithmRule& rule) {
  return fmt::format("\n[[rule]]\ncollective = {}\nfrom = {}\nalgorithm = {}\n",
                     toml_string(rule.collective), rule.from_bytes, toml_string(rule.algorithm));
}

std::string slowdown_table(const SlowdownCurve& curve) {
  std::string text = fmt::format("\n[[slowdown]]\ncall = {}\n", toml_string(curve.call));
  if (!curve.algorithm.empty())
    text += fmt::format("algorithm = {}\n", toml_string(curve.algorithm));
  text += "sizes = [  # bytes, within a node, between nodes, in memory\n";
  for (const auto& [bytes, slowdown] : curve.knots)
    text += fmt::format("  [{}, {:.4g}, {:.4g}, {:.4g}],\n", bytes, slowdown.within_node,
                        slowdown.between_nodes, slowdown.in_memory);
  return text + "]\n";
}

}  // namespace

std::string to_toml(const Platform& platform) {
  using namespace machine_parameter;
  MachineFileWriter file;
  if (platform.node.cores != 1) file.put(machine_key::cores, fmt::to_string(platform.node.cores));
  if (platform.speed.first != Platform{}.speed.first)
    file.put(machine_key::speed, fmt::format("{:.4e}", platform.speed.first));
  file.put_time(node_latency, platform.node.pair.latency);
  file.put_bandwidth(node_bandwidth, platform.node.pair.bytes_per_s);
  file.put_bandwidth(memory_bandwidth, platform.node.memory_bytes_per_s);
  file.put_bandwidth(reduce_bandwidth, platform.node.reduce_bytes_per_s);
  file.put_bytes(machine_key::cache, platform.node.cache_bytes);
  file.put_bandwidth(machine_key::cache_bandwidth, platform.node.cache_bytes_per_s);

  file.put_time(machine_key::port_latency, platform.port.latency);
  file.put_time(machine_key::port_gap, platform.port.gap);

  file.put_time(latency, platform.link.latency);
  file.put_bandwidth(bandwidth, platform.link.bytes_per_s);
  file.put_bytes(machine_key::burst, platform.burst_bytes);

  file.put_text(topology_parameter, text_from_any_folder(platform.topology));
  file.put_text(switching, name_of(platform.switching, switching_names));
  if (platform.delay != 1) file.put(delay, fmt::to_string(platform.delay));

  file.put_text(library, platform.mpi.library);
  file.put_text(algorithm, platform.mpi.algorithms);
  if (platform.mpi.eager_bytes) file.put(eager, fmt::to_string(*platform.mpi.eager_bytes));
  file.put_time(overhead, platform.mpi.overhead);
  file.put_time(machine_key::matching, platform.mpi.matching);
  file.put_time(machine_key::packing, platform.mpi.packing);

  file.text += origin_table(platform.origin);
  for (const AlgorithmRule& rule : platform.mpi.rules) file.text += rule_table(rule);
  for (const SlowdownCurve& curve : platform.mpi.slowdowns) file.text += slowdown_table(curve);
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
