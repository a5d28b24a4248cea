#pragma once

#include <ostream>

#include "report/stored_run.hpp"

namespace gridcube::report {

// Quoted where need be, and never a formula.
std::string csv_text(std::string text);

// Rows start with their file, run and clock, so that no figure loses its label.
void export_csv(std::span<const StoredRun> runs, const std::string& table, std::ostream& out);

void export_swf(const StoredRun& run, std::ostream& out);
void export_evalys(const StoredRun& run, std::ostream& out);

}  // namespace gridcube::report
