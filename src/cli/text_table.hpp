#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "gridcube/results/run.hpp"

namespace gridcube::cli {

using Format = std::function<std::string(double)>;

// A fixed number of decimals, then `suffix`.
Format decimals(int places, std::string suffix = "", double factor = 1);

struct TextColumn {
  std::string heading;
  std::string key;
  // Null for a label, which is shown as it is. Figures have one.
  Format format;
};

// Lines that say what was real in these runs, which share a clock.
using Caption = std::function<Texts(std::span<const Record>)>;

void print_json(std::span<const Record> records);

// Runs that differ only in their seed share a row, which gives means with 95% intervals. An empty
// column is left out.
void print_table(std::span<const Record> runs, std::vector<TextColumn> columns);

// One captioned table for each clock, with a column for each option that was swept.
void print_tables(std::span<const Record> runs, Parameters parameters,
                  std::vector<TextColumn> columns, const Caption& caption);

// The key's value, or its range over the runs. Empty if none has it.
std::string span_of(std::span<const Record> runs, std::string_view key, const Format& format = {});

// `50 us and 1.25 GB/s`, from the keys `PREFIXlatency_s` and `PREFIXbandwidth_bytes_per_s`.
std::string describe_link(std::span<const Record> runs, const std::string& prefix);

// `16 ranks on 1 host (oversubscribed)`.
std::string describe_ranks(std::span<const Record> runs);

}  // namespace gridcube::cli
