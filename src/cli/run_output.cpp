#include "cli/run_output.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include <ctime>

#include "cli/progress_line.hpp"
#include "cli/text_table.hpp"

namespace gridcube::cli {

std::vector<const Parameter*> with_output(Parameters own) {
  std::vector<const Parameter*> all(own.begin(), own.end());
  all.insert(all.end(), {&out_parameter, &force_parameter, &json_parameter});
  return all;
}

std::filesystem::path output_path(const Invocation& invocation, std::string_view extension) {
  if (invocation.settings.has(out_parameter)) return invocation.settings.text(out_parameter);
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  // The process id keeps apart jobs that start in the same second.
  return fmt::format("{}-{:%Y%m%d-%H%M%S}-{}{}", invocation.command, local, getpid(), extension);
}

void save_and_print(const Invocation& invocation,
                    const std::function<void(const RunSink&)>& make_runs, const Printer& print) {
  const std::filesystem::path path = output_path(invocation, ".h5");
  const bool json = invocation.settings.flag(json_parameter);
  std::vector<Record> records;
  save_runs(invocation.world, path, invocation.settings.flag(force_parameter),
            [&](const RunSink& save) {
              make_runs([&](Run run) {
                run.provenance.set("command", invocation.command)
                    .set("command_line", invocation.command_line);
                records.push_back(json ? run.summary : Record(run.summary).include(run.provenance));
                save(std::move(run));
              });
            });
  if (!invocation.world.is_root()) return;
  if (json) return print_json(records);
  print(records);
  fmt::print("Results: {}\n", path.string());
}

Command sweep_command(const Subject& subject, std::string_view help, Printer print) {
  Command command{subject.name, help, with_output(subject.parameters)};
  if (subject.operand != nullptr) command.positionals = {subject.operand};
  command.run = [&subject, print = std::move(print)](const Invocation& invocation) {
    const auto sweep = [&](const RunSink& sink) {
      ProgressLine progress(std::chrono::seconds{5});
      run_sweep(invocation.world, subject, invocation.settings, sink,
                [&](std::size_t ended, std::size_t points) {
                  if (ended < points)
                    progress.show(fmt::format("{} of {} points ended", ended, points));
                });
    };
    save_and_print(invocation, sweep, print);
  };
  return command;
}

}  // namespace gridcube::cli
