#include "cli/diagnosis_output.hpp"

#include <algorithm>

#include "cli/text_table.hpp"

namespace gridcube::cli {

void print_diagnosis(std::span<const Record> runs, Parameters parameters) {
  std::vector<Record> diagnosed;
  std::ranges::copy_if(runs, std::back_inserter(diagnosed),
                       [](const Record& run) { return run.has("verdict"); });
  if (diagnosed.empty()) return;
  for (Record& run : diagnosed) {
    for (const std::string change : {"bandwidth", "latency", "balance", "placement"}) {
      const std::string key = "what_if_" + change + "_s";
      if (run.has(key) && run.number("time_s") > 0)
        run.set(change + "_saves", 1 - run.number(key) / run.number("time_s"));
    }
  }
  const Format percent = decimals(1, "%", 100);
  const auto caption = [](std::span<const Record> shown) {
    // The last of those with the most ranks.
    const Record& largest =
        *std::max_element(shown.rbegin(), shown.rend(), [](const Record& one, const Record& other) {
          return one.number("processes") < other.number("processes");
        });
    Texts lines{fmt::format("{}{}", shown.size() > 1 ? "In the last of the largest runs: " : "",
                            largest.text("verdict"))};
    if (shown[0].text("clock") == "wall")
      lines.emplace_back("The diagnosis is measured in one further run.");
    if (shown[0].has("what_if_balance_s"))
      lines.emplace_back("Each \"if\" is the share of the time that this change alone would save.");
    return lines;
  };
  const bool computes =
      std::ranges::any_of(diagnosed, [](const Record& run) { return run.has("load_balance"); });
  if (!computes && !diagnosed[0].has("what_if_balance_s"))
    return fmt::print("{}\n\n", caption(diagnosed)[0]);
  print_tables(diagnosed, parameters,
               {{"program", "program"},
                {"ranks", "processes"},
                {"load balance", "load_balance", percent},
                {"serialization", "serialization_efficiency", percent},
                {"transfer", "transfer_efficiency", percent},
                {"parallel", "parallel_efficiency", percent},
                {"limited by", "limited_by"},
                {"if 2x bandwidth", "bandwidth_saves", percent},
                {"if 1/2 latency", "latency_saves", percent},
                {"if balanced", "balance_saves", percent},
                {"if placed better", "placement_saves", percent}},
               caption);
}

}  // namespace gridcube::cli
