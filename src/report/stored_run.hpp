#pragma once

#include <filesystem>
#include <span>

#include "gridcube/results/result_file.hpp"
#include "gridcube/results/run.hpp"

namespace gridcube::report {

// A run in a result file. Its tables are read only when they are asked for.
struct StoredRun {
  std::filesystem::path file;
  int index = 0;
  Record attributes;
  Texts table_names;
  // Only a file of many runs stays open, since a study has more files than a process may hold.
  std::shared_ptr<const ResultReader> reader;

  bool has(std::string_view table) const;
  Table read(const std::string& table) const;
};

// Every run of the files, and of the .h5 files within the folders, in order and with its speedup.
std::vector<StoredRun> find_runs(std::span<const std::filesystem::path> inputs);

}  // namespace gridcube::report
