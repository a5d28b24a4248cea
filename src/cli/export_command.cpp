#include <iostream>

#include "cli/command.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "gridcube/report/export.hpp"

namespace gridcube::cli {
namespace {

constexpr Parameter export_table{"table", "", "runs",
                                 "runs, or a table of the runs such as tasks, jobs or links",
                                 Parameter::Form::single};
constexpr Parameter export_format{
    "format", "", "csv",
    "csv, json, extrap or perfetto; for a schedule also swf or evalys; for a replay hostfile",
    Parameter::Form::single};
constexpr Parameter export_run{"run", "", "", "Only the run of this number, from 0",
                               Parameter::Form::single};
constexpr Parameter export_where{"where", "", "",
                                 "Only runs with these values, like program=pi,delay=10",
                                 Parameter::Form::single};

void export_results(const Invocation& invocation) {
  if (!invocation.world.is_root()) return;
  const Settings& settings = invocation.settings;
  const std::vector<std::filesystem::path> inputs(invocation.operands.begin(),
                                                  invocation.operands.end());
  report::Export wanted{
      settings.get(export_format, one_of<report::ExportFormat>(report::export_format_names)),
      lower_case(settings.text(export_table)), settings.find(export_run, whole_in(0, INT32_MAX))};
  if (settings.has(export_where)) wanted.conditions = settings.get(export_where, Settings::expand);
  if (wanted.format != report::ExportFormat::hostfile)
    settings.refuse(hosts_parameter, "only a hostfile has hosts.");
  const char* job_hosts = std::getenv("SLURM_JOB_NODELIST");
  wanted.hosts = settings.has(hosts_parameter) || job_hosts == nullptr
                     ? settings.text(hosts_parameter)
                     : job_hosts;
  for (const std::string& note : report::export_results(inputs, wanted, std::cout))
    fmt::print(stderr, "{}\n", note);
}

}  // namespace

Command export_command() {
  return {"export",
          "Write result files to standard output, for other tools",
          {&export_table, &export_format, &export_run, &export_where, &hosts_parameter},
          {},
          "Result files, or folders of them",
          export_results};
}

}  // namespace gridcube::cli
