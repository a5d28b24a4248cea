#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>

#include "gridcube/results/run.hpp"
#include "gridcube/runtime/world.hpp"

namespace gridcube::study {

// A subject that a study can sweep.
struct Subject {
  std::string_view name;
  Parameters parameters;
  // Given by position, if any is.
  const Parameter* operand;
  const Parameter* clock;
  void (*run)(World&, const Settings&, const RunSink&);
};

// The user's own MPI program.
struct OwnCommand {
  std::string line;
  std::string time_pattern;
  std::int64_t repeat = 1;
  // What its result says of it.
  Record labels;
};

// What is run, saved and resumed as one.
struct Point {
  // With both a subject and an own command, the command is recorded and then replayed.
  const Subject* subject = nullptr;
  Settings settings;
  std::optional<OwnCommand> own;

  // 0 on the virtual clock.
  int ranks = 0;
  int threads = 1;
  std::string launcher;
  // As a user would type it, without the launcher.
  std::string command_line;
  // Names its file. It changes with anything that could change its result, input files included.
  std::string key;
};

struct SlurmOptions {
  // For sbatch.
  Texts flags;
  std::string setup;
  std::optional<int> ranks_per_node;
};

struct Study {
  std::filesystem::path file;
  std::vector<Point> points;
  SlurmOptions slurm;
};

Study read_study(const std::filesystem::path& path);

// A study's results: `points/KEY.h5`, or `points/KEY.failed.h5` with the point's output.
class Folder {
 public:
  explicit Folder(const std::filesystem::path& path) : path_(std::filesystem::absolute(path)) {}

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path file(const Point& point, std::string_view ending) const;
  bool is_done(const Point& point) const;
  // Renames the results of points that the study no longer has, so that reports leave them out,
  // and brings back those that it has again.
  void match(const Study& study) const;

 private:
  std::filesystem::path path_;
};

struct Progress {
  std::size_t resumed = 0;
  std::size_t done = 0;
  std::size_t left = 0;
  std::vector<const Point*> failed;
};

// Runs those of `points` that are not done: virtual ones side by side, then each of the others
// alone. `world` is a single process without MPI.
Progress run_points(World& world, std::span<const Point> points, const Folder& folder,
                    const std::function<void(const Progress&)>& show);

// Submits the points that are not done, and a job that builds the report after them. Gives the job
// ids.
Texts submit_to_slurm(const Study& study, const Folder& folder);

// What `--only` calls all the virtual points.
inline constexpr std::string_view virtual_points = "virtual";

}  // namespace gridcube::study
