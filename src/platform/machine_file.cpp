#include "platform/machine_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/toml_file.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/platform/platform_reader.hpp"
#include "platform/shipped_machines.hpp"

namespace gridcube {
namespace {

std::string as_typed(std::string_view text) { return std::string(text); }

void check_machine_version(const TomlFile& toml, const std::filesystem::path& file) {
  const toml::node* version = toml.root().get("format_version");
  if (version == nullptr) return;
  for (int known = 1; known <= machine_format_version; ++known) {
    if (toml.text(*version) == std::to_string(known)) return;
  }
  throw bad_input("{} has format version {}, which needs a newer gridcube.", file.string(),
                  toml.text(*version));
}

Settings read_machine_keys(const TomlFile& toml) {
  using machine_parameter::algorithm;
  std::vector<const Parameter*> keys{
      &machine_key::cores,           &machine_key::speed,        &machine_key::cache,
      &machine_key::cache_bandwidth, &machine_key::port_latency, &machine_key::port_gap,
      &machine_key::burst,           &machine_key::matching,     &machine_key::packing};
  std::ranges::copy(machine_parameters(), std::back_inserter(keys));
  std::vector<std::string> others{"format_version", "rate", "mpi", "rule", "slowdown"};
  for (const char* key : {"source", "nodes", "ranks", "bytes", "assumptions"})
    others.push_back(fmt::format("calibration.{}", key));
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

Origin read_origin(const TomlFile& toml) {
  const toml::table* table = toml.root()["calibration"].as_table();
  if (table == nullptr) return {};
  Origin origin{toml.get(*table, "source", as_typed)};
  if (table->contains("nodes")) {
    origin.nodes = toml.get(*table, "nodes", whole_in(1, limits::nodes));
    origin.ranks = toml.get(*table, "ranks", whole_in(origin.nodes, limits::nodes));
    origin.bytes = toml.get(*table, "bytes", parse_size);
  }
  if (const toml::array* sentences = (*table)["assumptions"].as_array()) {
    for (const toml::node& sentence : *sentences) origin.assumptions.push_back(toml.text(sentence));
  }
  return origin;
}

std::vector<AlgorithmRule> read_rules(const TomlFile& toml) {
  std::vector<AlgorithmRule> rules;
  for (const toml::table* rule :
       toml.tables("rule", std::to_array<std::string_view>({"collective", "from", "algorithm"}))) {
    rules.push_back({toml.get(*rule, "collective", as_typed), toml.get(*rule, "from", parse_size),
                     toml.get(*rule, "algorithm", as_typed), toml.place(*rule)});
  }
  return rules;
}

float parse_slowdown(std::string_view text) {
  const double slowdown = parse_number(text);
  if (slowdown < 1 / Slowdown::most || slowdown > Slowdown::most)
    throw bad_input("{} is not from {:g} to {:g}.\nWrite 1 for no slowdown.", quote(text),
                    1 / Slowdown::most, Slowdown::most);
  return static_cast<float>(slowdown);
}

// From `[[bytes,within,between,memory],...]`.
std::vector<SlowdownCurve::Knot> parse_knots(std::string_view list) {
  const auto items_of = [](std::string_view text) {
    if (!text.starts_with('[') || !text.ends_with(']')) return std::vector<std::string_view>{};
    return split(text.substr(1, text.size() - 2), ',');
  };
  constexpr std::string_view remedy = "Write them like [[8, 1.2, 0.9, 1], [4096, 1, 1.1, 1]].";
  std::vector<SlowdownCurve::Knot> knots;
  for (const std::string_view knot : items_of(list)) {
    const std::vector<std::string_view> items = items_of(knot);
    if (items.size() != 4)
      throw bad_input("{} is not a size and three slowdowns.\n{}", quote(knot), remedy);
    const std::int64_t bytes = parse_size(items[0]);
    if (!knots.empty() && bytes <= knots.back().bytes)
      throw bad_input("{} is not larger than the size before it.\n{}", quote(items[0]), remedy);
    knots.push_back(
        {bytes, {parse_slowdown(items[1]), parse_slowdown(items[2]), parse_slowdown(items[3])}});
  }
  if (knots.empty()) throw bad_input("there are none.\n{}", remedy);
  return knots;
}

std::vector<SlowdownCurve> read_slowdowns(const TomlFile& toml) {
  std::vector<SlowdownCurve> curves;
  for (const toml::table* curve :
       toml.tables("slowdown", std::to_array<std::string_view>({"call", "algorithm", "sizes"}))) {
    const std::string call = toml.get(*curve, "call", lower_case);
    curves.push_back({call,
                      call == SlowdownCurve::send ? "" : toml.get(*curve, "algorithm", as_typed),
                      toml.get(*curve, "sizes", parse_knots), toml.place(*curve)});
  }
  return curves;
}

TomlFile open_machine(const std::string& name) {
  if (const auto text = find_shipped_machine(name)) return {name, std::string(*text)};
  std::error_code ignored;
  if (name.find_first_of("/.") == std::string::npos && !std::filesystem::exists(name, ignored))
    throw bad_input("{} is neither a machine nor a file.\n{}", quote(name),
                    suggest(name, shipped_machine_names()));
  return TomlFile(name);
}

}  // namespace

std::int64_t parse_size(std::string_view text) {
  return std::llround(std::min(parse_bytes(text), 1e18));
}

MachineFile read_machine_file(const std::string& name) {
  const TomlFile toml = open_machine(name);
  check_machine_version(toml, name);
  MachineFile machine{read_machine_keys(toml), read_rules(toml), read_slowdowns(toml),
                      read_origin(toml)};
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

}  // namespace gridcube
