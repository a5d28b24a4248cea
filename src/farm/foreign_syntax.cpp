#include "farm/foreign_syntax.hpp"

#include <cstdlib>

#include "core/shell_syntax.hpp"
#include "gridcube/core/error.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::farm {
namespace {

bool has_text(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

void refuse_foreign_variables(std::string_view line) {
  for (const std::string_view prefix :
       {"DISBATCH_", "LAUNCHER_NJOBS", "LAUNCHER_NPROCS", "LAUNCHER_NHOSTS", "LAUNCHER_PPN",
        "LAUNCHER_HOST_ID", "PARALLEL_SEQ", "PARALLEL_JOBSLOT"}) {
    for (std::size_t at = 0; (at = line.find(prefix, at)) != std::string_view::npos; ++at) {
      const std::size_t end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_", at);
      const std::string name(line.substr(at, end - at));
      const bool is_read = line.substr(0, at).ends_with('$') || line.substr(0, at).ends_with("${");
      if (is_read && std::getenv(name.c_str()) == nullptr && !has_text(line, name + "="))
        throw bad_input(
            "${} is another launcher's, and would be empty here.\nUse $GRIDCUBE_TASK for the "
            "command's number or $GRIDCUBE_RANK for its slot, or export it yourself.",
            name);
    }
  }
}

}  // namespace

void refuse_foreign_line(std::string_view line) {
  if (line.starts_with("#DISBATCH"))
    throw bad_input(
        "{} is a directive for disBatch, which a farm does not follow.\nFor a BARRIER, run the "
        "parts as farms one after another. Write a PREFIX, SUFFIX or REPEAT into the lines.",
        quote(line));
  if (!line.starts_with('#')) refuse_foreign_variables(line);
}

void refuse_foreign_template(std::string_view pattern) {
  refuse_foreign_variables(pattern);
  const std::vector<std::string> names{"%",  "1",  "1.",  "1/",  "1//", "1/.", "2",
                                       "-1", "..", "...", "/..", "+/",  "+.",  "##"};
  const ShellOutline outline = outline_shell(pattern, names);
  for (const ShellHole& hole : outline.holes) {
    // In quotes, {2} is more likely a regular expression's.
    if (names[hole.name] == "2" && hole.quoting != ShellHole::Quoting::none) continue;
    throw bad_input(
        "{{{}}} means something to GNU parallel, but a farm does not fill it.\nUse {{}}, {{.}}, "
        "{{/}}, {{//}}, {{/.}}, {{#}} or $GRIDCUBE_RANK. If it is meant as text, put it in a "
        "script.",
        names[hole.name]);
  }
  const bool has_arguments = has_text(pattern, " ::: ") || has_text(pattern, " :::: ");
  if ((has_text(pattern, "{=") && has_text(pattern, "=}")) ||
      (has_arguments && !has_text(pattern, "parallel ")))
    throw bad_input(
        "a farm does not read GNU parallel's {{= =}} and :::.\nGive the values with --inputs or "
        "--range, and change them with the shell.");
}

}  // namespace gridcube::farm
