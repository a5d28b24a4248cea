#include "results/migration.hpp"

#include <algorithm>
#include <map>

#include "core/digest.hpp"
#include "gridcube/core/text.hpp"
#include "results/fingerprint.hpp"

namespace gridcube {
namespace {

RunKind kind_by_keys(const Record& run) {
  constexpr std::array signs{std::pair{"output", RunKind::failure},
                             std::pair{"commands", RunKind::farm},
                             std::pair{"mean_response_s", RunKind::balance},
                             std::pair{"sum_wait_s", RunKind::schedule},
                             std::pair{"timed_by", RunKind::command},
                             std::pair{"events", RunKind::replay},
                             std::pair{"time_s", RunKind::bench}};
  for (const auto& [key, kind] : signs) {
    if (run.has(key)) return kind;
  }
  return RunKind::ranks;
}

Unit unit_in_version_1(std::string_view option, RunKind kind) {
  static const std::map<std::string_view, Unit> units{
      {"period", Unit::seconds},    {"mtbf", Unit::seconds},   {"mttr", Unit::seconds},
      {"heartbeat", Unit::seconds}, {"notice", Unit::seconds}, {"run_time", Unit::seconds},
      {"timeout", Unit::seconds},   {"bytes", Unit::bytes},    {"eager", Unit::bytes}};
  if (kind == RunKind::command) return Unit::number;
  if (option.ends_with("latency")) return Unit::seconds;
  if (option.ends_with("bandwidth")) return Unit::bytes_per_s;
  if (option == "speed" && kind != RunKind::replay) return Unit::per_s;
  return units.contains(option) ? units.at(option) : Unit::number;
}

Record parameters_from_options(const Record& run, RunKind kind) {
  constexpr std::string_view prefix = "option_";
  const bool real_links = kind == RunKind::bench && run.text("links") == "real";
  constexpr auto link_options =
      std::to_array<std::string_view>({"latency", "bandwidth", "delay", "switching"});
  Record parameters;
  for (const Record::Field& field : run.fields()) {
    if (!field.key.starts_with(prefix)) continue;
    const std::string option = field.key.substr(prefix.size());
    if (real_links && std::ranges::count(link_options, option) > 0) continue;
    const Unit unit = unit_in_version_1(option, kind);
    const std::string text = run.text(field.key);
    parameters.set(parameter_key(option, unit),
                   text == "true" ? Value{1} : parameter_value(text, unit));
  }
  for (const char* own : {"clock", "program", "nodes", "policy", "grid"}) {
    if (run.has(own)) parameters.set(parameter_key(own), run[own]);
  }
  return parameters;
}

// Version 1 kept no digest of a machine or a platform, only the links that it gave.
std::string digest_of_links(const Record& run) {
  std::string links;
  for (const Record::Field& field : run.fields()) {
    const bool of_link =
        field.key.ends_with("latency_s") || field.key.ends_with("bandwidth_bytes_per_s");
    if (of_link && field.key != "tolerated_latency_s") links += run.text(field.key) + ' ';
  }
  return digest_of(links + run.text("min_speed_per_s") + ' ' + run.text("max_speed_per_s"));
}

Record digests_from_checksums(const Record& run) {
  Record digests;
  digests.set("digest_workload", run["workload_crc32"])
      .set("digest_scenario", run["scenario_crc32"])
      .set("digest_build", run["version"]);
  if (run.has("recorded_command"))
    digests.set("parameter_recorded_command", run["recorded_command"]);
  if (run.has("option_machine")) digests.set("digest_machine", digest_of_links(run));
  if (run.has("option_platform")) digests.set("digest_platform", digest_of_links(run));
  return digests;
}

}  // namespace

void migrate_from_version_1(Record& run) {
  const RunKind kind = kind_by_keys(run);
  run.set("kind", name_of(kind, run_kind_names));
  Record added = parameters_from_options(run, kind).include(digests_from_checksums(run));
  if (kind == RunKind::bench && run.text("option_speed").find('(') != std::string::npos)
    added.set("drawn_speed", run["speed_per_s"]);
  if (run.has("time_s")) added.set("processes", run["nodes"]);
  if (run.has("speedup")) {
    const char* ratio = run.text("scaling") == "weak" ? "efficiency" : "speedup";
    added.set("baseline_processes", 1).set("baseline_s", run.number(ratio) * run.number("time_s"));
  }
  for (const Record::Field& field : added.fields()) {
    if (field.value.index() != 0) run.set(field.key, field.value);
  }
  run.set("fingerprint", fingerprint(run));
}

}  // namespace gridcube
