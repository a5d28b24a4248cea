#include <algorithm>
#include <set>

#include "gridcube/core/text.hpp"
#include "report/sections.hpp"
#include "results/fingerprint.hpp"

namespace gridcube::report {
namespace {

// What the command line does not show: the build, and the contents of the files.
Texts made_from(const StoredRun& stored) {
  const Record& run = stored.attributes;
  std::string setting = fmt::format("# gridcube {}", run.text("version"));
  for (const std::string& fact :
       {run.text("processor"), std::string(split(run.text("mpi_library"), ',').front())}) {
    if (!fact.empty()) setting += ", " + fact;
  }
  Texts lines{setting};
  for (const Record::Field& field : run.fields()) {
    if (!field.key.starts_with(digest_prefix) || field.key == "digest_own_files") continue;
    const std::string_view name = ingredient_name(field.key);
    const std::string file = run.text(parameter_key(name));
    lines.push_back(
        fmt::format("# {}{}{} #{:.8}", name, file.empty() ? "" : " ", file, run.text(field.key)));
  }
  if (run.has("watched_files")) lines.push_back("# watched: " + run.text("watched_files"));
  for (std::string& line : lines) std::ranges::replace(line, '\n', ' ');
  return lines;
}

std::string launch_line(const Record& run) {
  std::string line = run.text("command_line");
  if (run.number("ranks_started") == 1 || !line.starts_with("gridcube ")) return line;
  const bool needs_leave =
      run.number("oversubscribed") != 0 && !run.text("mpi_library").starts_with("MPICH");
  return fmt::format("mpirun {}-n {} {}", needs_leave ? "--oversubscribe " : "",
                     run.text("ranks_started"), line);
}

}  // namespace

void add_how_to_repeat(Page& page, const Runs& all) {
  constexpr std::size_t most_commands = 200;
  page.heading("How to repeat this");
  std::string text;
  std::size_t commands = 0;
  const auto inputs = [](const Record& run) {
    std::string digests = run.text("processor");
    for (const Record::Field& field : run.fields()) {
      if (field.key.starts_with(digest_prefix)) digests += field.key + run.text(field.key);
    }
    return digests;
  };
  for (const Runs& alike : group_runs(runs_with(all, "version"), inputs)) {
    const bool is_shown = commands < most_commands;
    if (is_shown && commands > 0) text += '\n';
    for (const std::string& line : is_shown ? made_from(*alike[0]) : Texts{}) text += line + '\n';
    for (const Runs& same : group_runs(alike, launch_line)) {
      if (++commands <= most_commands) text += launch_line(same[0]->attributes) + '\n';
    }
    if (is_shown) text += alike[0]->attributes.text("scenario_text");
  }
  if (commands > most_commands)
    text += fmt::format("# and {} more, which `gridcube export` lists\n", commands - most_commands);
  page.preformatted(text);
}

}  // namespace gridcube::report
