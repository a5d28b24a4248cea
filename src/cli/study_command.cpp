#include <fmt/ranges.h>
#include <unistd.h>

#include "cli/run_output.hpp"
#include "cli/text_table.hpp"
#include "gridcube/core/process.hpp"
#include "gridcube/report/report.hpp"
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

void show_plan(const study::Study& plan, const study::Folder& folder, bool json) {
  for (const study::Point& point : plan.points) {
    const char* state = folder.is_done(point) ? "done" : "to do";
    const Record row = Record{}
                           .set("key", point.key)
                           .set("state", state)
                           .set("ranks", point.ranks)
                           .set("command_line", point.command_line);
    fmt::print("{}\n", json ? to_json(row)
                            : fmt::format("{} {:5} {:>9}  {}", point.key, state,
                                          point.ranks > 0 ? fmt::format("{} ranks", point.ranks)
                                                          : "virtual",
                                          point.command_line));
  }
}

void run_here(const Invocation& invocation, study::Study& plan, const study::Folder& folder) {
  const std::string only = invocation.settings.text(study_only);
  std::erase_if(plan.points, [&](const study::Point& point) {
    return !only.empty() && point.key != only && (only != study::virtual_points || point.ranks > 0);
  });
  if (plan.points.empty())
    throw bad_input("the study has no point {}.\nIf it has changed, submit it again.", only);

  const bool terminal = isatty(STDERR_FILENO) != 0;
  const study::Progress end =
      study::run_points(invocation.world, plan.points, folder, [&](const study::Progress& now) {
        if (terminal)
          fmt::print(stderr, "{} of {} points left, {} failed\033[K\r", now.left,
                     plan.points.size(), now.failed.size());
      });
  if (terminal) fmt::print(stderr, "\033[K");
  const std::filesystem::path page = folder.path() / "report.html";
  if (only.empty())
    report::write_report(std::array{folder.path() / "points"}, page, {.replace = true});

  if (invocation.settings.flag(json_parameter)) {
    fmt::print("{}\n", to_json(Record{}
                                   .set("points", std::ssize(plan.points))
                                   .set("done", static_cast<std::int64_t>(end.done))
                                   .set("resumed", static_cast<std::int64_t>(end.resumed))
                                   .set("failed", std::ssize(end.failed))));
  } else {
    fmt::print("{} points ran, {} were done before, and {} failed.\n", end.done, end.resumed,
               end.failed.size());
    if (only.empty()) fmt::print("Report: {}\n", page.string());
  }
  if (end.failed.empty()) return;
  const std::filesystem::path log = folder.file(*end.failed[0], ".log");
  throw run_failed(
      "{} points failed, and will run again with the same command. The first was\n{}\nIts output, "
      "in {}, ends:\n{}",
      end.failed.size(), end.failed[0]->command_line, log.string(), tail_of(log, 600));
}

void run_study(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  if (!invocation.world.mpi_library().empty())
    throw bad_input("a study launches its own ranks.\nRun it without mpirun or srun.");
  study::Study plan = study::read_study(settings.text(study_file));
  const study::Folder folder(settings.has(study_out) ? settings.text(study_out)
                                                     : plan.file.stem().string() + "-results");
  if (settings.flag(study_dry_run)) return show_plan(plan, folder, settings.flag(json_parameter));

  if (!settings.has(study_only)) folder.match(plan);
  std::filesystem::current_path(plan.file.parent_path());
  if (!settings.flag(study_slurm)) return run_here(invocation, plan, folder);
  const Texts jobs = study::submit_to_slurm(plan, folder);
  if (settings.flag(json_parameter))
    return fmt::print("{}\n", to_json(Record{}
                                          .set("jobs", fmt::format("{}", fmt::join(jobs, " ")))
                                          .set("report_job", jobs.back())));
  fmt::print("Submitted the jobs {}. The last writes {}.\n", fmt::join(jobs, ", "),
             (folder.path() / "report.html").string());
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
