#include "workload/sacct_columns.hpp"

#include <algorithm>

#include "gridcube/core/text.hpp"

namespace gridcube::sacct {
namespace {

struct KnownColumn {
  std::string_view name;
  Shape shape;
  std::optional<Field> field;
};

constexpr auto known_columns = std::to_array<KnownColumn>({
    {"jobid", Shape::id, Field::job_id},
    {"jobidraw", Shape::id, Field::job_id_raw},
    {"cluster", Shape::word, Field::cluster},
    {"partition", Shape::word, Field::partition},
    {"user", Shape::word, Field::user},
    {"uid", Shape::number, Field::uid},
    {"state", Shape::state, Field::state},
    {"submit", Shape::time, Field::submit},
    {"eligible", Shape::time, Field::eligible},
    {"start", Shape::time, Field::start},
    {"end", Shape::time, Field::end},
    {"elapsed", Shape::number, Field::elapsed},
    {"elapsedraw", Shape::number, Field::elapsed_raw},
    {"suspended", Shape::number, Field::suspended},
    {"planned", Shape::number, Field::planned},
    {"reserved", Shape::number, Field::planned},  // its name in older releases of Slurm
    {"timelimit", Shape::number, Field::time_limit},
    {"timelimitraw", Shape::number, Field::time_limit_raw},
    {"nnodes", Shape::number, Field::nnodes},
    {"allocnodes", Shape::number, Field::alloc_nodes},
    {"reqnodes", Shape::number, Field::req_nodes},
    {"ncpus", Shape::number, Field::ncpus},
    {"alloccpus", Shape::number, Field::alloc_cpus},
    {"reqcpus", Shape::number, Field::req_cpus},
    {"alloctres", Shape::tres, Field::alloc_tres},
    {"reqtres", Shape::tres, Field::req_tres},
    {"exitcode", Shape::number},
    {"gid", Shape::number},
    {"priority", Shape::number},
    {"admincomment", Shape::free_text},
    {"comment", Shape::free_text},
    {"constraints", Shape::free_text},
    {"container", Shape::free_text},
    {"extra", Shape::free_text},
    {"jobname", Shape::free_text},
    {"licenses", Shape::free_text},
    {"stderr", Shape::free_text},
    {"stdin", Shape::free_text},
    {"stdout", Shape::free_text},
    {"submitline", Shape::free_text},
    {"systemcomment", Shape::free_text},
    {"wckey", Shape::free_text},
    {"workdir", Shape::free_text},
});

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_numeral(std::string_view cell, std::string_view marks) {
  return !cell.empty() && is_digit(cell[0]) && std::ranges::all_of(cell, [&](char letter) {
    return is_digit(letter) || marks.find(letter) != std::string_view::npos;
  });
}

}  // namespace

Column column_named(std::string_view heading) {
  heading = trim(heading.substr(0, heading.find('%')));
  std::string name = lower_case(heading);
  std::erase_if(name, [](char letter) { return letter == ' ' || letter == '_'; });
  const auto* known = std::ranges::find(known_columns, name, &KnownColumn::name);
  if (known == known_columns.end()) return {std::string(heading)};
  return {std::string(heading), known->shape, known->field};
}

bool fits(Shape shape, std::string_view cell) {
  constexpr std::size_t shortest_time = 9;  // seconds since 1970
  switch (shape) {
    case Shape::word:
    case Shape::free_text:
      return true;
    case Shape::id:
      return is_numeral(cell.substr(0, cell.find('.')), "_+[]-,%:");
    case Shape::time:
      return is_unset(cell) || (cell.size() >= shortest_time && is_numeral(cell, "-:T./ "));
    case Shape::number:
      return is_unset(cell) || is_numeral(cell, "-:.KM");
    case Shape::state:
      return cell.size() >= 2 && !is_digit(cell[0]) &&
             std::ranges::none_of(cell.substr(0, cell.find(' ')),
                                  [](char letter) { return letter >= 'a' && letter <= 'z'; });
    case Shape::tres:
      return cell.empty() || cell.find('=') != std::string_view::npos;
  }
  return false;
}

bool is_unset(std::string_view cell) {
  // The last is `Partition_Limit` in a column of the default width.
  constexpr auto words = std::to_array<std::string_view>(
      {"unknown", "none", "unlimited", "partition_limit", "invalid", "partition+"});
  return cell.empty() || (!is_digit(cell[0]) && std::ranges::count(words, lower_case(cell)) > 0);
}

}  // namespace gridcube::sacct
