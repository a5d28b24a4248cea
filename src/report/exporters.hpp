#pragma once

#include <ostream>

#include "report/stored_run.hpp"

namespace gridcube::report {

inline constexpr std::string_view runs_table = "runs";

void check_table_exists(std::span<const StoredRun> runs, const std::string& table);

// Quoted where need be, and never a formula.
std::string csv_text(std::string text);

// Rows start with their file, run and clock, so that no figure loses its label.
void export_csv(std::span<const StoredRun> runs, const std::string& table, std::ostream& out);

void export_json(std::span<const StoredRun> runs, const std::string& table, std::ostream& out);
void export_extrap(std::span<const StoredRun> stored, std::ostream& out);
void export_perfetto(std::span<const StoredRun> runs, std::ostream& out);
void export_swf(const StoredRun& run, std::ostream& out);
void export_evalys(const StoredRun& run, std::ostream& out);

}  // namespace gridcube::report
