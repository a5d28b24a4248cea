#pragma once

#include <ostream>

#include "report/run_groups.hpp"

namespace gridcube::report {

inline constexpr std::string_view runs_table = "runs";

void check_table_exists(const Runs& runs, const std::string& table);

// Quoted where need be, and never a formula.
std::string csv_text(std::string text);

// What ends each row of the run's table, so that a data frame needs no join. A parameter keeps its
// prefix where the table has a column of its name.
Record differing_parameters(const Differences& differences, const Record& run, const Table& table);

// Rows start with their file, run and clock, so that no figure loses its label.
void export_csv(const Runs& runs, const Differences& differences, const std::string& table,
                std::ostream& out);
void export_json(const Runs& runs, const Differences& differences, const std::string& table,
                 std::ostream& out);

// Gives lines that say what it had to leave out.
Texts export_extrap(const Runs& stored, std::ostream& out);
void export_perfetto(const Runs& runs, const Differences& differences, std::ostream& out);
// Gives lines that say how the hosts are named.
Texts export_hostfile(const StoredRun& run, const std::string& host_list, std::ostream& out);
void export_swf(const StoredRun& run, std::ostream& out);
void export_evalys(const StoredRun& run, std::ostream& out);

}  // namespace gridcube::report
