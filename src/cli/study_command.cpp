#include <fmt/ranges.h>

#include <set>

#include "cli/progress_line.hpp"
#include "cli/run_output.hpp"
#include "cli/text_table.hpp"
#include "gridcube/core/process.hpp"
#include "gridcube/study/study.hpp"

namespace gridcube::cli {
namespace {

constexpr Parameter study_file{"study", "", "", "The study file", Parameter::Form::single};
constexpr Parameter study_out{"out", "", "",
                              "The folder of its results; the default is named after the file",
                              Parameter::Form::path};
constexpr Parameter study_slurm{"slurm", "", "", "Submit the points as Slurm jobs",
                                Parameter::Form::flag};
constexpr Parameter study_dry_run{"dry-run", "", "", "Only show the plan", Parameter::Form::flag};
constexpr Parameter study_only{
    "only", "", "", "Run only the point with this key, or the virtual ones, and make no report",
    Parameter::Form::single};

namespace fs = std::filesystem;

std::string describe_watched(const std::vector<Texts>& by_point) {
  std::set<std::string> files;
  for (const Texts& watched : by_point) files.insert(watched.begin(), watched.end());
  if (files.empty()) return {};
  constexpr std::size_t most_named = 40;
  Texts named(files.begin(), files.end());
  named.resize(std::min(named.size(), most_named));
  return fmt::format(
      "Watched files: {}{}\n", fmt::join(named, ", "),
      files.size() > named.size() ? fmt::format(" and {} more", files.size() - named.size()) : "");
}

void show_plan(const study::Study& plan, const fs::path& folder, bool json) {
  const std::vector<bool> done = study::done_points(plan, folder);
  const std::vector<Texts> watched = study::watched_files(plan, folder);
  for (std::size_t i = 0; i < plan.points.size(); ++i) {
    const study::Point& point = plan.points[i];
    const char* state = done[i] ? "done" : "to do";
    const std::string ranks = point.ranks > 0 ? fmt::format("{} ranks", point.ranks) : "virtual";
    const Record row = Record{}
                           .set("key", point.key)
                           .set("state", state)
                           .set("ranks", point.ranks)
                           .set("command_line", point.command_line)
                           .set("watched_files", fmt::format("{}", fmt::join(watched[i], " ")));
    fmt::print("{}\n", json ? to_json(row)
                            : fmt::format("{} {:5} {:>9}  {}", point.key, state, ranks,
                                          point.command_line));
  }
  if (!json) fmt::print("{}", describe_watched(watched));
}

study::Progress run_with_progress(World& world, const study::Study& plan, const fs::path& folder,
                                  const std::string& only) {
  ProgressLine line({});
  return study::run_study(world, plan, folder, only, [&](const study::Progress& now) {
    line.show(
        fmt::format("{} of {} points left, {} failed", now.left, now.points(), now.failed.size()));
  });
}

void run_here(const Invocation& invocation, const study::Study& plan, const fs::path& folder) {
  const std::string only = invocation.settings.text(study_only);
  const study::Progress end = run_with_progress(invocation.world, plan, folder, only);
  const fs::path page = folder / "report.html";
  if (invocation.settings.flag(json_parameter)) {
    fmt::print("{}\n", to_json(Record{}
                                   .set("points", static_cast<std::int64_t>(end.points()))
                                   .set("done", static_cast<std::int64_t>(end.done))
                                   .set("resumed", static_cast<std::int64_t>(end.resumed))
                                   .set("failed", std::ssize(end.failed))));
  } else {
    fmt::print("{} points ran, {} were done before, and {} failed.\n", end.done, end.resumed,
               end.failed.size());
    if (only.empty())
      fmt::print("{}Report: {}\n", describe_watched(study::watched_files(plan, folder)),
                 page.string());
  }
  if (end.failed.empty()) return;
  const auto& [point, log] = end.failed[0];
  throw run_failed(
      "{} points failed, and will run again with the same command. The first was\n{}\nIts output, "
      "in {}, ends:\n{}",
      end.failed.size(), point->command_line, log.string(), tail_of(log, 600));
}

void run_study(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  if (!invocation.world.mpi_library().empty())
    throw bad_input("a study launches its own ranks.\nRun it without mpirun or srun.");
  const fs::path file = settings.text(study_file);
  const fs::path folder = fs::absolute(settings.has(study_out) ? settings.text(study_out)
                                                               : file.stem().string() + "-results");
  const bool is_elsewhere = file.has_parent_path() && is_regular_file(file);
  if (is_elsewhere) fs::current_path(file.parent_path());
  const study::Study plan =
      study::read_study(invocation.world, is_elsewhere ? file.filename() : file);
  if (settings.flag(study_dry_run)) return show_plan(plan, folder, settings.flag(json_parameter));
  if (!settings.flag(study_slurm)) return run_here(invocation, plan, folder);
  const Texts jobs = study::submit_to_slurm(plan, folder);
  if (settings.flag(json_parameter))
    return fmt::print("{}\n", to_json(Record{}
                                          .set("jobs", fmt::format("{}", fmt::join(jobs, " ")))
                                          .set("report_job", jobs.back())));
  fmt::print("Submitted the jobs {}. The last writes {}.\n", fmt::join(jobs, ", "),
             (folder / "report.html").string());
}

}  // namespace

Command study_command() {
  return {"study",
          "Run a sweep from one file, here or through Slurm, and report on it",
          {&study_file, &study_out, &study_slurm, &study_dry_run, &study_only, &json_parameter},
          {&study_file},
          "",
          run_study};
}

}  // namespace gridcube::cli
