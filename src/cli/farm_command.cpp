#include <iostream>

#include "cli/progress_line.hpp"
#include "cli/run_output.hpp"
#include "cli/text_table.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "gridcube/farm/farm.hpp"

namespace gridcube::cli {
namespace {

constexpr Parameter output_journal{"journal", "", "", "A farm's journal", Parameter::Form::single};
constexpr Parameter output_id{"id", "", "", "Only this command's", Parameter::Form::single};
constexpr Parameter output_failed{"failed", "", "", "Only that of commands that failed",
                                  Parameter::Form::flag};

std::string describe_progress(const farm::Progress& now) {
  return fmt::format("{} of {} ended, {} failed{}", now.ended, now.total, now.failed,
                     now.left_s ? fmt::format(", about {:.0f} s left", *now.left_s) : "");
}

void print_farm(std::span<const Record> runs) {
  const Record& run = runs[0];
  fmt::print("Wall clock: real commands and real links, measured on {}.\n\n", describe_ranks(runs));
  print_table(runs, {{"commands", "commands"},
                     {"done before", "resumed"},
                     {"succeeded", "succeeded"},
                     {"failed", "failed"},
                     {"makespan", "makespan_s", format_seconds},
                     {"utilisation", "utilization", decimals(1, "%", 100)}});
  fmt::print(
      "\nTheir output: gridcube output {}\nOn 500 ranks: gridcube balance --workload {} --grid "
      "1/1/500 --speed 1 --policy central --clock virtual\n",
      shell_quote(run.text("journal")), shell_quote(run.text("durations")));
}

void run_farm(const Invocation& invocation) {
  std::optional<Error> failure;
  const auto subject = [&](const RunSink& sink) {
    ProgressLine progress(std::chrono::seconds{5});
    farm::run_farm(
        invocation.world, invocation.settings,
        [&](Run run) {
          if (const std::string ranks = run.summary.text("ranks_set_aside"); !ranks.empty())
            fmt::print(stderr, "{}\n", ranks);
          if (run.summary.number("failed") > 0) {
            failure = run_failed(
                "{} of the commands failed:\n{}\nTheir output: gridcube output {} --failed\n"
                "The same command line tries them again.",
                run.summary.text("failed"), run.summary.text("failed_commands"),
                shell_quote(run.summary.text("journal")));
          }
          sink(std::move(run));
        },
        [&](const farm::Progress& now) { progress.show(describe_progress(now)); });
  };
  save_and_print(invocation, subject, print_farm);
  std::fflush(stdout);
  if (failure) throw Error(*failure);
}

}  // namespace

Command farm_command() {
  return {"farm",
          "Run a list of shell commands on all ranks, resumably",
          with_output(farm::parameters()),
          {&farm::parameter::commands},
          "",
          run_farm};
}

Command output_command() {
  return {"output",
          "Print what a farm's commands printed",
          {&output_journal, &output_id, &output_failed},
          {&output_journal},
          "",
          [](const Invocation& invocation) {
            const Settings& settings = invocation.settings;
            if (!invocation.world.is_root()) return;
            farm::copy_output(settings.text(output_journal), settings.flag(output_failed),
                              settings.find(output_id, whole_in(0, INT64_MAX)), std::cout,
                              std::cerr);
          }};
}

}  // namespace gridcube::cli
