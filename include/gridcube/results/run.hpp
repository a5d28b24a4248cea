#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "gridcube/core/scaling.hpp"
#include "gridcube/core/settings.hpp"

namespace gridcube {

using Integers = std::vector<std::int64_t>;
using Numbers = std::vector<double>;
using Texts = std::vector<std::string>;

// `monostate` is a figure that this run cannot give: null in JSON, and left out of the file.
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string, Integers>;

// Named values, in the order in which they were set.
class Record {
 public:
  struct Field {
    std::string key;
    Value value;
  };

  Record& set(std::string_view key, Value value);
  template <class T>
  Record& set(std::string_view key, const std::optional<T>& value) {
    return set(key, value ? Value{*value} : Value{});
  }

  Record& include(const Record& other);

  // `monostate` if there is no such key.
  const Value& operator[](std::string_view key) const;
  bool has(std::string_view key) const { return (*this)[key].index() != 0; }
  double number(std::string_view key) const;
  std::string text(std::string_view key) const;

  const std::vector<Field>& fields() const { return fields_; }

 private:
  std::vector<Field> fields_;
};

struct Column {
  std::string name;
  std::string unit;
  std::variant<Integers, Numbers, Texts> values;

  std::size_t size() const;
  bool operator==(const Column&) const = default;
};

// A column of `field(row)`, stored as integers, numbers or texts according to its type.
template <class Rows, class Field>
Column column_of(std::string name, std::string unit, const Rows& rows, Field field) {
  using Cell = std::decay_t<decltype(std::invoke(field, *rows.begin()))>;
  std::conditional_t<std::is_integral_v<Cell>, Integers,
                     std::conditional_t<std::is_floating_point_v<Cell>, Numbers, Texts>>
      values;
  values.reserve(rows.size());
  for (const auto& row : rows) values.push_back(std::invoke(field, row));
  return {std::move(name), std::move(unit), std::move(values)};
}

// Integers where every name is one, as in traces; otherwise the names as they are.
Column name_column(std::string name, const Texts& names);

struct Table {
  std::string name;
  std::vector<Column> columns;

  std::size_t rows() const { return columns.empty() ? 0 : columns.front().size(); }
  const Column& column(std::string_view wanted) const;
  // Any column, as text.
  Texts texts(std::string_view wanted) const;
  const Integers& integers(std::string_view wanted) const;
  const Numbers& numbers(std::string_view wanted) const;
  bool operator==(const Table&) const = default;
};

// What made a run. `command` is a study's timing of the user's own program, and `failure` is a
// point of a study that gave no result.
enum class RunKind { balance, bench, replay, schedule, farm, command, ranks, failure, validation };
inline constexpr auto run_kind_names =
    std::to_array<std::string_view>({"balance", "bench", "replay", "schedule", "farm", "command",
                                     "ranks", "failure", "validation"});

inline bool is_of_kind(const Record& run, RunKind kind) {
  return run.text("kind") == name_of(kind, run_kind_names);
}

struct Run {
  // What `--json` prints.
  Record summary;
  // What else it takes to repeat the run.
  Record provenance;
  std::vector<Table> tables;

  const Table& table(std::string_view name) const;
};

// Takes each run as it ends, on rank 0.
using RunSink = std::function<void(Run)>;

// The attribute that records `parameter` as the user typed it.
std::string option_key(const Parameter& parameter);

// Records every parameter that has a value, defaults too.
void record_options(Record& record, const Settings& settings, Parameters parameters);

// Sets the speedup, the figures that go with it and their baseline, or leaves them all null.
void record_scaling(Record& summary, const std::optional<Scaling>& scaling);

std::string to_json(const Record& record);
// In quotes.
std::string json_text(const std::string& text);

// A measured run whose ranks outnumbered their cores, from which no speedup may be claimed.
bool shares_cores(const Record& run);

}  // namespace gridcube
