// The fields of sacct's output that a trace is made from, and what their cells look like.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace gridcube::sacct {

enum class Field {
  job_id,
  job_id_raw,
  cluster,
  partition,
  user,
  uid,
  state,
  submit,
  eligible,
  start,
  end,
  elapsed,
  elapsed_raw,
  suspended,
  planned,
  time_limit,
  time_limit_raw,
  nnodes,
  alloc_nodes,
  req_nodes,
  ncpus,
  alloc_cpus,
  req_cpus,
  alloc_tres,
  req_tres
};
inline constexpr std::size_t field_count = static_cast<std::size_t>(Field::req_tres) + 1;

// Only free text can hold a separator or a line break, which sacct does not quote.
enum class Shape { word, free_text, id, time, number, state, tres };

struct Column {
  // As the header or --columns has it.
  std::string heading;
  Shape shape = Shape::word;
  std::optional<Field> field;
};

// `Job ID` and `JobID%40` are `JobID`.
Column column_named(std::string_view heading);

bool fits(Shape shape, std::string_view cell);

// Empty, or one of sacct's words for no value.
bool is_unset(std::string_view cell);

}  // namespace gridcube::sacct
