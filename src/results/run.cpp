#include "gridcube/results/run.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

namespace gridcube {
namespace {

template <class Named>
const Named& find_named(const std::vector<Named>& all, std::string_view name) {
  const auto found = std::ranges::find(all, name, &Named::name);
  if (found == all.end()) throw run_failed("the result has no `{}`", name);
  return *found;
}

template <class Cells>
const Cells& cells_as(const Column& column) {
  const auto* cells = std::get_if<Cells>(&column.values);
  if (cells == nullptr)
    throw bad_input("the result's column `{}` is of the wrong type", column.name);
  return *cells;
}

struct AsText {
  std::string operator()(std::monostate /*absent*/) const { return {}; }
  std::string operator()(const Integers& list) const {
    return fmt::format("{}", fmt::join(list, " "));
  }
  std::string operator()(const auto& value) const { return fmt::format("{}", value); }
};

}  // namespace

Record& Record::set(std::string_view key, Value value) {
  const auto found = std::ranges::find(fields_, key, &Field::key);
  if (found == fields_.end()) {
    fields_.push_back({std::string(key), std::move(value)});
  } else {
    found->value = std::move(value);
  }
  return *this;
}

Record& Record::include(const Record& other) {
  for (const Field& field : other.fields_) set(field.key, field.value);
  return *this;
}

const Value& Record::operator[](std::string_view key) const {
  static const Value absent;
  const auto found = std::ranges::find(fields_, key, &Field::key);
  return found == fields_.end() ? absent : found->value;
}

double Record::number(std::string_view key) const {
  const Value& value = (*this)[key];
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  throw run_failed("the result has no number `{}`", key);
}

std::string Record::text(std::string_view key) const { return std::visit(AsText{}, (*this)[key]); }

std::size_t Column::size() const {
  return std::visit([](const auto& cells) { return cells.size(); }, values);
}

Column name_column(std::string name, const Texts& names) {
  Integers numbers(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::from_chars(names[i].data(), names[i].data() + names[i].size(), numbers[i]);
    if (fmt::format_int(numbers[i]).c_str() != names[i]) return {std::move(name), "", names};
  }
  return {std::move(name), "", std::move(numbers)};
}

const Column& Table::column(std::string_view wanted) const { return find_named(columns, wanted); }
const Integers& Table::integers(std::string_view wanted) const {
  return cells_as<Integers>(column(wanted));
}
const Numbers& Table::numbers(std::string_view wanted) const {
  return cells_as<Numbers>(column(wanted));
}

Texts Table::texts(std::string_view wanted) const {
  Texts all;
  std::visit(
      [&](const auto& cells) {
        for (const auto& cell : cells) all.push_back(fmt::to_string(cell));
      },
      column(wanted).values);
  return all;
}

const Table& Run::table(std::string_view name) const { return find_named(tables, name); }

bool shares_cores(const Record& run) {
  // A file has numbers for truths.
  const Value& crowded = run["oversubscribed"];
  return run.text("clock") == "wall" && (crowded == Value{true} || crowded == Value{1});
}

void record_scaling(Record& summary, const std::optional<Scaling>& scaling) {
  const Scaling figures = scaling.value_or(Scaling{});
  const auto or_null = [&](const Value& figure) { return scaling ? figure : Value{}; };
  summary.set("speedup", or_null(figures.speedup))
      .set("efficiency", or_null(figures.efficiency))
      .set("karp_flatt", figures.karp_flatt)
      .set("baseline_processes", or_null(static_cast<std::int64_t>(figures.baseline_processes)))
      .set("baseline_s", or_null(figures.baseline_s));
}

std::string option_key(const Parameter& parameter) {
  std::string key = fmt::format("option_{}", parameter.name);
  std::ranges::replace(key, '-', '_');
  return key;
}

void record_options(Record& record, const Settings& settings, Parameters parameters) {
  for (const Parameter* parameter : parameters) {
    std::string text = settings.text(*parameter);
    if (!text.empty()) record.set(option_key(*parameter), std::move(text));
  }
}

}  // namespace gridcube
