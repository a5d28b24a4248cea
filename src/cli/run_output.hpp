#pragma once

#include <filesystem>
#include <span>

#include "cli/command.hpp"
#include "gridcube/runtime/sweep.hpp"

namespace gridcube::cli {

// `--out`, or a new, dated name.
std::filesystem::path output_path(const Invocation& invocation, std::string_view extension);

// Gets each run's summary and provenance together.
using Printer = std::function<void(std::span<const Record>)>;

// On all ranks. Rank 0 writes the result file, and then prints JSON or a table.
void save_and_print(const Invocation& invocation,
                    const std::function<void(const RunSink&)>& make_runs, const Printer& print);

// The command that sweeps a subject.
Command sweep_command(const Subject& subject, std::string_view help, Printer print);

}  // namespace gridcube::cli
