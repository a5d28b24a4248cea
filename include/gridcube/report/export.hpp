#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <ostream>
#include <span>
#include <string>

namespace gridcube::report {

enum class ExportFormat { csv, json, extrap, perfetto, swf, evalys };
inline constexpr auto export_format_names =
    std::to_array<std::string_view>({"csv", "json", "extrap", "perfetto", "swf", "evalys"});

struct Export {
  ExportFormat format = ExportFormat::csv;
  // For csv and json. `runs` has a row of attributes for each run.
  std::string table = "runs";
  // Only the run of this number in each file.
  std::optional<std::int64_t> run;
};

// `inputs` are result files, or folders of them.
void export_results(std::span<const std::filesystem::path> inputs, const Export& wanted,
                    std::ostream& out);

}  // namespace gridcube::report
