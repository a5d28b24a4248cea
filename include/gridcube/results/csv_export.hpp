#pragma once

#include <filesystem>
#include <ostream>
#include <span>
#include <string>

namespace gridcube {

// Writes one table of every run in `inputs`, which are result files or folders of them. The table
// `runs` has a row of attributes for each run. Rows of the others start with their file, run and
// clock, so that no figure loses its label.
void export_csv(std::span<const std::filesystem::path> inputs, const std::string& table,
                std::ostream& out);

}  // namespace gridcube
