#include "cli/command.hpp"
#include "cli/text_table.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/report/extrapolation.hpp"

namespace gridcube::cli {
namespace {

constexpr Parameter extrapolated_ranks{
    "ranks", "", "", "The counts to predict; the default is 2, 4 and 8 times the largest",
    Parameter::Form::list};
constexpr Parameter fitted_up_to{
    "up-to", "", "", "Fit only runs on up to so many ranks, and compare with the others",
    Parameter::Form::single};

void print_extrapolation(std::span<const Record> records) {
  fmt::print(
      "Extrapolation: these counts were not run. It goes by emulated runs, on the virtual "
      "clock.\n\n");
  print_table(records, {{"program", "program"},
                        {"curve", "curve"},
                        {"fitted up to", "fitted_up_to"},
                        {"ranks", "processes"},
                        {"time", "time_s", format_seconds},
                        {"at least", "time_low_s", format_seconds},
                        {"at most", "time_high_s", format_seconds},
                        {"compute", "compute_s", format_seconds},
                        {"imbalance", "imbalance_s", format_seconds},
                        {"communication", "communication_s", format_seconds},
                        {"efficiency", "efficiency", decimals(1, "%", 100)},
                        {"emulated", "emulated_s", format_seconds},
                        {"error", "error", decimals(1, "%", 100)}});
  std::string last;
  for (const Record& record : records) {
    const std::string line = fmt::format("{:.40}{}{}: {}", record.text("program"),
                                         record.text("curve").empty() ? "" : ", ",
                                         record.text("curve"), record.text("limit"));
    if (line != last) fmt::print("{}{}\n", last.empty() ? "\n" : "", line);
    last = line;
  }
}

void extrapolate(const Invocation& invocation) {
  if (!invocation.world.is_root()) return;
  const Settings& settings = invocation.settings;
  const auto count = [](std::string_view text) {
    return static_cast<double>(parse_whole(text, 1, INT32_MAX));
  };
  const std::vector<std::filesystem::path> inputs(invocation.operands.begin(),
                                                  invocation.operands.end());
  const std::vector<Record> records = report::extrapolate(
      inputs,
      {settings.has(extrapolated_ranks) ? settings.list(extrapolated_ranks, count) : Numbers{},
       settings.find(fitted_up_to, count), settings.get(efficiency_parameter, parse_share)});
  settings.flag(json_parameter) ? print_json(records) : print_extrapolation(records);
}

}  // namespace

Command extrapolate_command() {
  return {"extrapolate",
          "Carry emulated runs on several rank counts on to more ranks",
          {&extrapolated_ranks, &fitted_up_to, &efficiency_parameter, &json_parameter},
          {},
          "Result files, or folders of them",
          extrapolate};
}

}  // namespace gridcube::cli
