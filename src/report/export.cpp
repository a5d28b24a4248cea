#include "gridcube/report/export.hpp"

#include "gridcube/core/text.hpp"
#include "report/exporters.hpp"

namespace gridcube::report {
namespace {

const StoredRun& only_schedule(std::vector<StoredRun>& runs, ExportFormat format) {
  std::erase_if(runs, [](const StoredRun& run) { return !run.has("jobs"); });
  if (runs.size() != 1) {
    throw bad_input(
        "{} holds one run of `gridcube schedule`, but there are {}.\nName one file, and one of its "
        "runs with --run.",
        name_of(format, export_format_names), runs.size());
  }
  return runs.front();
}

}  // namespace

void export_results(std::span<const std::filesystem::path> inputs, const Export& wanted,
                    std::ostream& out) {
  std::vector<StoredRun> runs = find_runs(inputs);
  std::erase_if(runs, [&](const StoredRun& run) { return wanted.run && run.index != wanted.run; });
  if (runs.empty()) throw bad_input("there is no such run.\nThey count from 0 in each file.");
  switch (wanted.format) {
    case ExportFormat::csv:
      export_csv(runs, wanted.table, out);
      break;
    case ExportFormat::json:
      export_json(runs, wanted.table, out);
      break;
    case ExportFormat::extrap:
      export_extrap(runs, out);
      break;
    case ExportFormat::perfetto:
      export_perfetto(runs, out);
      break;
    case ExportFormat::swf:
      export_swf(only_schedule(runs, wanted.format), out);
      break;
    case ExportFormat::evalys:
      export_evalys(only_schedule(runs, wanted.format), out);
      break;
  }
  if (!out.flush()) throw run_failed("cannot write the export.\nCheck the space on its disk.");
}

}  // namespace gridcube::report
