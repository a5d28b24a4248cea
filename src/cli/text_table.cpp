#include "cli/text_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "gridcube/core/grouping.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/statistics.hpp"

namespace gridcube::cli {
namespace {

using Group = std::vector<const Record*>;

template <class Key>
std::vector<Group> group_records(std::span<const Record> runs, Key key) {
  Group all;
  for (const Record& run : runs) all.push_back(&run);
  return group_by(all, [&](const Record* run) { return key(*run); });
}

bool varies(std::span<const Record> runs, const std::string& key) {
  return std::ranges::any_of(runs,
                             [&](const Record& run) { return run.text(key) != runs[0].text(key); });
}

std::string cell(const Group& runs, const TextColumn& column) {
  if (!std::ranges::all_of(runs, [&](const Record* run) { return run->has(column.key); }))
    return "-";
  if (!column.format) return runs[0]->text(column.key);
  Numbers values;
  for (const Record* run : runs) values.push_back(run->number(column.key));
  const auto [mean, margin] = estimate_mean(values);
  return column.format(mean) + (margin > 0 ? " ± " + column.format(*margin) : "");
}

std::size_t width_of(const std::string& text) {
  return text.size() - (text.find("±") != std::string::npos ? 1 : 0);
}

}  // namespace

void print_table(std::span<const Record> runs, std::vector<TextColumn> columns) {
  std::erase_if(columns, [&](const TextColumn& column) {
    return std::ranges::none_of(runs, [&](const Record& run) { return run.has(column.key); });
  });
  const bool has_seeds = varies(runs, "seed");
  const std::vector<Group> rows = group_records(runs, [&](const Record& run) {
    Texts labels;
    for (const TextColumn& column : columns)
      labels.push_back(column.format ? "" : run.text(column.key));
    // Without a choice of seeds, equal rows are separate runs and not samples of one.
    if (!has_seeds) labels.push_back(std::to_string(&run - runs.data()));
    return labels;
  });

  Texts lines(rows.size() + 1);
  for (const TextColumn& column : columns) {
    Texts cells{column.heading};
    for (const Group& row : rows) cells.push_back(cell(row, column));
    const std::size_t width = width_of(std::ranges::max(cells, {}, width_of));
    for (std::size_t i = 0; i < lines.size(); ++i)
      lines[i] += fmt::format("  {:>{}}", cells[i], width);
  }
  fmt::print("{}\n", fmt::join(lines, "\n"));
  if (rows[0].size() > 1) fmt::print("Means of {} seeds, with 95% intervals.\n", rows[0].size());
}

void print_json(std::span<const Record> records) {
  for (const Record& record : records) fmt::print("{}\n", to_json(record));
}

Format decimals(int places, std::string suffix, double factor) {
  return [=, suffix = std::move(suffix)](double value) {
    return fmt::format("{:.{}f}{}", value * factor, places, suffix);
  };
}

void print_tables(std::span<const Record> runs, Parameters parameters,
                  std::vector<TextColumn> columns, const Caption& caption) {
  std::ptrdiff_t swept = 0;
  for (const Parameter* parameter : parameters) {
    const std::string name(parameter->name);
    const bool shown = name == "seed" || name == "clock" ||
                       std::ranges::find(columns, name, &TextColumn::key) != columns.end();
    if (!shown && varies(runs, option_key(*parameter))) {
      columns.insert(columns.begin() + swept++, {name, option_key(*parameter)});
    }
  }
  for (const Group& group :
       group_records(runs, [](const Record& run) { return Texts{run.text("clock")}; })) {
    std::vector<Record> alike;
    for (const Record* run : group) alike.push_back(*run);
    fmt::print("{}\n\n", fmt::join(caption(alike), "\n"));
    print_table(alike, columns);
    fmt::print("\n");
  }
}

std::string span_of(std::span<const Record> runs, std::string_view key, const Format& format) {
  Numbers values;
  for (const Record& run : runs) {
    if (run.has(key)) values.push_back(run.number(key));
  }
  if (values.empty()) return {};
  const auto show = [&](double value) {
    return format ? format(value) : fmt::format("{:.7g}", value);
  };
  const std::string least = show(std::ranges::min(values));
  const std::string most = show(std::ranges::max(values));
  return least == most ? least : fmt::format("{} to {}", least, most);
}

std::string describe_link(std::span<const Record> runs, const std::string& prefix) {
  const auto rate = [](double bytes) {
    return std::isinf(bytes) ? "no limit" : format_bytes(bytes) + "/s";
  };
  return fmt::format("{} and {}", span_of(runs, prefix + "latency_s", format_seconds),
                     span_of(runs, prefix + "bandwidth_bytes_per_s", rate));
}

std::string describe_ranks(std::span<const Record> runs) {
  const auto counted = [&](std::string_view noun) {
    const std::string count = span_of(runs, fmt::format("{}s", noun));
    return fmt::format("{} {}{}", count, noun, count == "1" ? "" : "s");
  };
  const bool crowded = std::ranges::all_of(
      runs, [](const Record& run) { return std::get<bool>(run["oversubscribed"]); });
  return fmt::format("{} on {}{}", counted("rank"), counted("host"),
                     crowded ? " (oversubscribed)" : "");
}

}  // namespace gridcube::cli
