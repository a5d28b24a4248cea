#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <vector>

namespace gridcube::report {

enum class ExportFormat { csv, json, extrap, perfetto, swf, evalys, hostfile };
inline constexpr auto export_format_names = std::to_array<std::string_view>(
    {"csv", "json", "extrap", "perfetto", "swf", "evalys", "hostfile"});

struct Export {
  ExportFormat format = ExportFormat::csv;
  // For csv and json. `runs` has a row of attributes for each run.
  std::string table = "runs";
  // Only the run of this number in each file.
  std::optional<std::int64_t> run;
  // Only runs that meet them all. Each is like `program=pi`, for a parameter or any other key.
  std::vector<std::string> conditions;
  // For a hostfile, like `n[01-16]`.
  std::string hosts;
};

// `inputs` are result files, or folders of them. Gives lines that say what the format could not
// hold.
std::vector<std::string> export_results(std::span<const std::filesystem::path> inputs,
                                        const Export& wanted, std::ostream& out);

}  // namespace gridcube::report
