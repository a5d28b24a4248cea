#pragma once

#include <filesystem>
#include <span>

#include "cli/command.hpp"

namespace gridcube::cli {

// `--out`, or a new, dated name.
std::filesystem::path output_path(const Invocation& invocation, std::string_view extension);

using Subject = std::function<void(World&, const Settings&, const RunSink&)>;
// Gets each run's summary and provenance together.
using Printer = std::function<void(std::span<const Record>)>;

// Runs a subject on all ranks. Rank 0 writes the result file, and then prints JSON or a table.
void save_and_print(const Invocation& invocation, const Subject& subject, const Printer& print);

}  // namespace gridcube::cli
