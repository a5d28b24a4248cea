#include <iostream>

#include "cli/command.hpp"
#include "gridcube/core/text.hpp"
#include "gridcube/results/csv_export.hpp"

namespace gridcube::cli {
namespace {

constexpr Parameter export_table{"table", "", "runs",
                                 "runs, tasks, pes, loads, events, ranks, samples or links",
                                 Parameter::Form::single};
constexpr Parameter export_format{"format", "", "csv", "csv", Parameter::Form::single};

void export_results(const Invocation& invocation) {
  if (!invocation.world.is_root()) return;
  invocation.settings.get(export_format, [](std::string_view name) {
    choose(name, std::array{export_format.fallback});
  });
  const std::vector<std::filesystem::path> inputs(invocation.operands.begin(),
                                                  invocation.operands.end());
  export_csv(inputs, lower_case(invocation.settings.text(export_table)), std::cout);
}

}  // namespace

Command export_command() {
  return {"export",
          "Write a table of result files to standard output",
          {&export_table, &export_format},
          {},
          "Result files, or folders of them",
          export_results};
}

}  // namespace gridcube::cli
