#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "gridcube/runtime/sweep.hpp"

namespace gridcube::study {

// Where a command's files are found.
struct FileSources {
  Texts words;
  // From the study's `inputs`.
  Texts patterns;
};

// The user's own MPI program, with its holes filled.
struct OwnCommand {
  std::string pattern;
  std::string line;
  std::string time_pattern;
  std::int64_t repeat = 1;
  FileSources files;
  // Those that are the same at every rank count.
  FileSources shared_files;
  // What its result says of it.
  Record summary;
  Record parameters;
  // Names its recordings, which any point that replays them shares.
  std::string key;
  // The same program with no steps, if a replay is to leave that out.
  std::string startup_line;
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
  std::optional<Duration> timeout;
  // As a user would type it, without the launcher.
  std::string command_line;
  // Names its file, after all that the study file says of it.
  std::string key;
  // The point whose recordings an `anchor` is fitted on.
  std::shared_ptr<const Point> anchor;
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

// The paths in a study count from the working folder, here and in all that follows. This loads its
// plug-ins. `world` is a single process without MPI.
Study read_study(World& world, const std::filesystem::path& path);

// From here on, `path` is the folder of results.

// By point, and changing nothing: whether its result is up to date, and the files that decide it.
std::vector<bool> done_points(const Study& study, const std::filesystem::path& path);
std::vector<Texts> watched_files(const Study& study, const std::filesystem::path& path);

struct Progress {
  std::size_t resumed = 0;
  std::size_t done = 0;
  std::size_t left = 0;
  struct Failure {
    const Point* point;
    std::filesystem::path log;
  };
  std::vector<Failure> failed;

  std::size_t points() const { return resumed + done + left + failed.size(); }
};

// What `only` calls all the virtual points.
inline constexpr std::string_view virtual_points = "virtual";

// Runs the points that are not done, virtual ones side by side and then each of the others alone,
// and writes `report.html`. If `only` is a point's key, it runs that point and makes no report.
Progress run_study(World& world, const Study& study, const std::filesystem::path& path,
                   std::string_view only, const std::function<void(const Progress&)>& show);

// Submits the points that are not done, and a job that builds the report after them. Gives the job
// ids.
Texts submit_to_slurm(const Study& study, const std::filesystem::path& path);

}  // namespace gridcube::study
