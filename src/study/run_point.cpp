#include "study/run_point.hpp"

#include <fstream>
#include <regex>

#include "gridcube/core/process.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/registry.hpp"
#include "gridcube/core/statistics.hpp"
#include "gridcube/core/text.hpp"
#include "gridcube/replay/replay.hpp"
#include "gridcube/results/result_file.hpp"

namespace gridcube::study {
namespace {

namespace fs = std::filesystem;

std::string launch_line(const Point& point) {
  std::string launcher = point.launcher;
  if (launcher.empty()) {
    const bool crowded = std::getenv("SLURM_JOB_ID") == nullptr &&
                         point.ranks * point.threads > std::ssize(Site::here().cores);
    launcher = crowded ? "mpirun --oversubscribe --bind-to none" : "mpirun";
    if (point.threads > 1 && !crowded)
      launcher += fmt::format(" --map-by slot:PE={}", point.threads);
  }
  return fmt::format("{} -n {} ", launcher, point.ranks);
}

void launch(const Point& point, const std::string& command, const fs::path& log) {
  setenv("OMP_NUM_THREADS", std::to_string(point.threads).c_str(), 1);
  if (const int status = run_shell(launch_line(point) + command, log))
    throw run_failed("It exited with status {}.", status);
}

// The last match, since programs often print times for their parts before the total.
double time_in(const fs::path& log, const std::string& pattern) {
  const std::regex form(pattern);
  std::optional<double> seconds;
  std::ifstream output(log);
  constexpr std::size_t longest_line = 4096;
  for (std::string line; std::getline(output, line);) {
    line.resize(std::min(line.size(), longest_line));
    if (std::smatch match; std::regex_search(line, match, form))
      seconds = to_seconds(parse_duration(match.str(1)));
  }
  if (!seconds) throw run_failed("Its output has no match for {}.", quote(pattern));
  return *seconds;
}

// Our own program, started in the same way, tells where the ranks land.
Run find_placement(const Point& point, const Folder& folder) {
  const fs::path file = folder.file(point, ".ranks");
  launch(point,
         fmt::format("{} ranks --force --out {}", shell_quote(own_program().string()),
                     shell_quote(file.string())),
         folder.file(point, ".log"));
  const ResultReader reader(file);
  fs::remove(file);
  return {reader.attributes(0), {}, {reader.table(0, "ranks")}};
}

Run time_own_command(const Point& point, const Folder& folder) {
  const OwnCommand& own = *point.own;
  const fs::path log = folder.file(point, ".log");
  Run run = find_placement(point, folder);
  Numbers samples_s;
  const Duration started = real_now();
  while (std::ssize(samples_s) < own.repeat) {
    fs::resize_file(log, 0);
    const Duration before = real_now();
    launch(point, own.line, log);
    samples_s.push_back(own.time_pattern.empty() ? to_seconds(real_now() - before)
                                                 : time_in(log, own.time_pattern));
  }
  run.summary.include(own.labels)
      .set("nodes", point.ranks)
      .set("threads", point.threads)
      .set("time_s", quantile(samples_s, 0.5))
      .set("oversubscribed", run.summary.number("ranks_per_core") * point.threads > 1)
      .set("repeat", own.repeat)
      .set("timed_by", own.time_pattern.empty() ? "the whole launch" : "its own output")
      .set("work", "cpu")
      .set("links", "real")
      .set("wall_s", to_seconds(real_now() - started))
      .set("command", "study")
      .set("command_line", launch_line(point) + own.line);
  run.tables.push_back({"samples", {{"time_s", "s", samples_s}}});
  return run;
}

void run_subject(World& world, const Point& point, const Folder& folder, ResultWriter& writer) {
  Settings settings = point.settings;
  std::string command_line = point.command_line;
  if (point.own) {
    const std::string recording = folder.file(point, ".recording");
    const std::string record =
        fmt::format(" record --force --out {} -- {}", shell_quote(recording), point.own->line);
    launch(point, shell_quote(own_program().string()) + record, folder.file(point, ".log"));
    settings.set(replay::parameter::recording, recording);
    command_line = fmt::format("{}gridcube{}", launch_line(point), record);
  }
  point.subject->run(world, settings, [&](Run run) {
    if (point.own) {
      run.summary.include(point.own->labels);
      // The labels say how its points differ, and the line itself changes with the rank count.
      run.provenance.set("recorded_command", point.own->labels["program"]);
    }
    run.provenance.set("command", std::string(point.subject->name))
        .set("command_line", command_line);
    writer.add(run);
  });
}

}  // namespace

void run_point(World& world, const Point& point, const Folder& folder) {
  const fs::path file = folder.file(point, ".h5");
  if (point.ranks > 0 && !point.own) {
    const std::string arguments = point.command_line.substr(point.command_line.find(' '));
    launch(point,
           fmt::format("{}{}{} --out {}", shell_quote(own_program().string()), arguments,
                       plugin_options(), shell_quote(file.string())),
           folder.file(point, ".log"));
    return;
  }
  ResultWriter writer(file, false);
  if (point.subject == nullptr) {
    writer.add(time_own_command(point, folder));
  } else {
    run_subject(world, point, folder, writer);
  }
  writer.publish();
}

}  // namespace gridcube::study
