#include "report/stored_run.hpp"

#include <algorithm>

#include "gridcube/results/result_file.hpp"
#include "gridcube/results/stream_file.hpp"
#include "report/baselines.hpp"

namespace gridcube::report {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> result_files(const fs::path& input) {
  if (!fs::is_directory(input)) return {input};
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(input)) {
    if (entry.path().extension() == ".h5" && !is_recording(entry.path()))
      files.push_back(entry.path());
  }
  if (files.empty()) throw bad_input("{} holds no result file.", input.string());
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace

bool StoredRun::has(std::string_view table) const {
  return std::ranges::count(table_names, table) > 0;
}

Table StoredRun::read(const std::string& table) const {
  return reader ? reader->table(index, table) : ResultReader(file).table(index, table);
}

std::vector<StoredRun> find_runs(std::span<const fs::path> inputs) {
  std::vector<StoredRun> runs;
  for (const fs::path& input : inputs) {
    for (const fs::path& file : result_files(input)) {
      const auto reader = std::make_shared<const ResultReader>(file);
      const int count = reader->runs();
      constexpr int least_kept_open = 200;
      for (int run = 0; run < count; ++run)
        runs.push_back({file, run, reader->attributes(run), reader->table_names(run),
                        count >= least_kept_open ? reader : nullptr});
    }
  }
  add_baselines(runs);
  return runs;
}

}  // namespace gridcube::report
