#include "gridcube/report/export.hpp"

#include <algorithm>

#include "gridcube/core/text.hpp"
#include "report/exporters.hpp"
#include "results/fingerprint.hpp"

namespace gridcube::report {
namespace {

bool meets(const Record& run, const std::string& condition) {
  const std::size_t equals = condition.find('=');
  if (equals == std::string::npos)
    throw bad_input("{} is not a condition.\nWrite it like program=pi.", quote(condition));
  const std::string key(trim(condition.substr(0, equals)));
  const std::string wanted(trim(condition.substr(equals + 1)));
  const std::string as_number = Record{}.set(key, parameter_value(wanted, Unit::number)).text(key);
  const std::string actual = run.text(run.has(parameter_key(key)) ? parameter_key(key) : key);
  return actual == wanted || actual == as_number;
}

const StoredRun& only_run(const Runs& all, RunKind kind, ExportFormat format) {
  const Runs runs = runs_of_kind(all, {kind});
  if (runs.size() != 1) {
    throw bad_input(
        "{} holds one run of `gridcube {}`, but there are {}.\nName one file, and one of its "
        "runs with --run.",
        name_of(format, export_format_names), name_of(kind, run_kind_names), runs.size());
  }
  return *runs.front();
}

}  // namespace

Record differing_parameters(const Differences& differences, const Record& run, const Table& table) {
  Record parameters;
  for (const std::string& key : differences.keys()) {
    const std::string plain =
        key.substr(key.starts_with(parameter_prefix) ? parameter_prefix.size() : 0);
    const bool is_taken = plain == "file" || plain == "run" ||
                          std::ranges::count(table.columns, plain, &Column::name) > 0;
    parameters.set(is_taken ? key : plain, run[key]);
  }
  return parameters;
}

std::vector<std::string> export_results(std::span<const std::filesystem::path> inputs,
                                        const Export& wanted, std::ostream& out) {
  const std::vector<StoredRun> stored = find_runs(inputs);
  Runs runs = all_of(stored);
  std::erase_if(runs,
                [](const StoredRun* run) { return is_of_kind(run->attributes, RunKind::failure); });
  const Differences differences(runs, {});
  runs = all_of(stored);
  std::erase_if(runs, [&](const StoredRun* run) {
    const auto is_met = [&](const std::string& condition) {
      return meets(run->attributes, condition);
    };
    return (wanted.run && run->index != wanted.run) ||
           !std::ranges::all_of(wanted.conditions, is_met);
  });
  if (runs.empty())
    throw bad_input("there is no such run.\n`--table runs` lists them, from 0 in each file.");
  Texts notes;
  switch (wanted.format) {
    case ExportFormat::csv:
      export_csv(runs, differences, wanted.table, out);
      break;
    case ExportFormat::json:
      export_json(runs, differences, wanted.table, out);
      break;
    case ExportFormat::extrap:
      notes = export_extrap(runs, out);
      break;
    case ExportFormat::perfetto:
      export_perfetto(runs, differences, out);
      break;
    case ExportFormat::hostfile:
      notes = export_hostfile(only_run(runs, RunKind::replay, wanted.format), wanted.hosts, out);
      break;
    case ExportFormat::swf:
      export_swf(only_run(runs, RunKind::schedule, wanted.format), out);
      break;
    case ExportFormat::evalys:
      export_evalys(only_run(runs, RunKind::schedule, wanted.format), out);
      break;
  }
  if (!out.flush()) throw run_failed("cannot write the export.\nCheck the space on its disk.");
  return notes;
}

}  // namespace gridcube::report
