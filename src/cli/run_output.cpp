#include "cli/run_output.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include <ctime>

#include "cli/text_table.hpp"
#include "gridcube/results/result_file.hpp"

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

void save_and_print(const Invocation& invocation, const Subject& subject, const Printer& print) {
  const std::filesystem::path path = output_path(invocation, ".h5");
  std::optional<ResultWriter> writer;
  if (invocation.world.is_root()) writer.emplace(path, invocation.settings.has(force_parameter));

  const bool json = invocation.settings.has(json_parameter);
  const bool terminal = isatty(STDERR_FILENO) != 0;
  std::vector<Record> records;
  const RunSink sink = [&](Run run) {
    run.provenance.set("command", invocation.command).set("command_line", invocation.command_line);
    writer->add(run);
    Record& record = records.emplace_back(std::move(run.summary));
    for (const Record::Field& field : run.provenance.fields()) {
      if (!json) record.set(field.key, field.value);
    }
    if (terminal) fmt::print(stderr, "runs done: {}\r", records.size());
  };
  try {
    // A rank that has failed must be heard before the file appears.
    invocation.world.together([&] { subject(invocation.world, invocation.settings, sink); });
  } catch (const AgreedError& error) {
    if (error.fault() != Fault::stopped || records.empty()) throw;
    writer->publish();
    throw AgreedError(Fault::stopped, fmt::format("{} The {} runs that had ended are in {}.",
                                                  error.what(), records.size(), path.string()));
  }
  if (!writer) return;
  writer->publish();

  if (terminal) fmt::print(stderr, "\033[K");
  if (json) {
    print_json(records);
  } else {
    print(records);
    fmt::print("Results: {}\n", path.string());
  }
}

}  // namespace gridcube::cli
