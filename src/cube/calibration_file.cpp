#include <algorithm>
#include <cmath>
#include <sstream>

#include "core/toml_file.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "gridcube/cube/calibration.hpp"

namespace gridcube::cube {
namespace {

constexpr Parameter machine_version{"format-version", "format_version", "1", ""};
constexpr Parameter machine_latency{"latency", "link.latency", "", ""};
constexpr Parameter machine_bandwidth{"bandwidth", "link.bandwidth", "", ""};

}  // namespace

double speed_at(std::vector<Rate> rates, double size, std::int64_t nodes) {
  const auto unlike = [&](const Rate& rate) { return (rate.nodes == 1) != (nodes == 1); };
  if (!std::ranges::all_of(rates, unlike)) std::erase_if(rates, unlike);
  const auto above = std::ranges::lower_bound(rates, size, {}, &Rate::size);
  if (above == rates.begin()) return above->operations_per_s;
  const Rate& below = above[-1];
  if (above == rates.end()) return below.operations_per_s;
  return std::lerp(below.operations_per_s, above->operations_per_s,
                   std::log(size / below.size) / std::log(above->size / below.size));
}

std::string to_toml(const Calibration& calibration) {
  std::string text = fmt::format(
      "# Measured on the wall clock by `gridcube calibrate`.\n"
      "format_version = {}\n\n[link]\nlatency = \"{}ns\"\nbandwidth = {:.4e}  # bytes per second\n",
      machine_version.fallback, calibration.link.latency.count(), calibration.link.bytes_per_s);
  for (const auto& [program, rates] : calibration.rates) {
    const std::string name = (std::ostringstream{} << toml::value<std::string>(program)).str();
    for (const Rate& rate : rates) {
      text += fmt::format("\n[[rate]]\nprogram = {}\nnodes = {}\nsize = {:.0f}\nspeed = {:.4e}\n",
                          name, rate.nodes, rate.size, rate.operations_per_s);
    }
  }
  for (const TimedSize& time : calibration.mpi)
    text += fmt::format("\n[[mpi]]\nbytes = {:.0f}\nseconds = {:.4e}\n", time.bytes, time.seconds);
  return text;
}

Calibration read_calibration(const std::filesystem::path& file) {
  const TomlFile toml(file);
  const Settings settings =
      toml.settings(std::array{&machine_version, &machine_latency, &machine_bandwidth},
                    std::to_array<std::string_view>({"rate", "mpi"}));
  if (settings.text(machine_version) != machine_version.fallback) {
    throw bad_input("{} has format version {}, which needs a newer gridcube.", file.string(),
                    settings.text(machine_version));
  }
  if (!settings.has(machine_latency) || !settings.has(machine_bandwidth)) {
    throw bad_input(
        "{} lacks the [link]'s latency or bandwidth.\nMake it with `gridcube calibrate`.",
        file.string());
  }
  Calibration calibration{{settings.get(machine_latency, parse_latency),
                           settings.get(machine_bandwidth, parse_bandwidth)}};
  for (const toml::table* rate : toml.tables(
           "rate", std::to_array<std::string_view>({"program", "nodes", "size", "speed"}))) {
    calibration.rates[toml.get(*rate, "program", lower_case)].push_back(
        {toml.get(*rate, "size", parse_positive),
         toml.get(*rate, "nodes", whole_in(1, limits::nodes)),
         toml.get(*rate, "speed", parse_speed)});
  }
  for (auto& program : calibration.rates) std::ranges::sort(program.second, {}, &Rate::size);
  for (const toml::table* time :
       toml.tables("mpi", std::to_array<std::string_view>({"bytes", "seconds"}))) {
    calibration.mpi.push_back(
        {toml.get(*time, "bytes", parse_positive), toml.get(*time, "seconds", parse_positive)});
  }
  std::ranges::sort(calibration.mpi, {}, &TimedSize::bytes);
  return calibration;
}

}  // namespace gridcube::cube
