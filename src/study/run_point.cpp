#include "study/run_point.hpp"

#include <fmt/ranges.h>
#include <sys/time.h>

#include <algorithm>
#include <fstream>

#include "gridcube/core/process.hpp"
#include "gridcube/core/registry.hpp"
#include "gridcube/core/statistics.hpp"
#include "gridcube/replay/replay.hpp"
#include "gridcube/results/result_file.hpp"
#include "results/fingerprint.hpp"
#include "study/file_lock.hpp"
#include "study/launch.hpp"
#include "study/launch_line.hpp"
#include "study/reported_time.hpp"

namespace gridcube::study {
namespace {

namespace fs = std::filesystem;

std::string quoted(const fs::path& path) { return shell_quote(path.string()); }

void launch_gridcube(const Point& point, const Folder& folder, std::string_view arguments,
                     const fs::path& out) {
  launch(point,
         fmt::format("{} {} {} --force --out {}", launcher_of(point), quoted(own_program()),
                     arguments, quoted(out)),
         folder.file(point.key, ".log"));
}

// A run that says only what a command's launches were made from.
Run describe_files(const FileWatch& watch, const FileNames& shared) {
  std::vector<WatchedFile> inputs = watch.inputs();
  Texts names;
  for (const WatchedFile& file : inputs) names.push_back(file.name);
  const auto of_this_count =
      std::stable_partition(inputs.begin(), inputs.end(),
                            [&](const WatchedFile& file) { return shared.contains(file.name); });
  constexpr std::size_t most_named = 40;
  const std::string more = names.size() > most_named ? " ..." : "";
  names.resize(std::min(names.size(), most_named));
  Run run{.tables = {file_table(watch.files())}};
  run.provenance.set("digest_command", digest_of_contents({inputs.begin(), of_this_count}))
      .set("digest_own_files", digest_of_contents({of_this_count, inputs.end()}))
      .set("watched_files", fmt::format("{}{}", fmt::join(names, " "), more));
  return run;
}

// Calls `launch_once` for each repeat.
Run watch_launches(const OwnCommand& own, const Folder& folder,
                   const std::function<void(std::int64_t)>& launch_once) {
  const FileNames shared = folder.files_of(own.shared_files);
  FileWatch watch([&] { return folder.files_of(own.files); });
  for (std::int64_t repeat = 0; repeat < own.repeat; ++repeat) {
    launch_once(repeat);
    watch.after_launch();
  }
  return describe_files(watch, shared);
}

// Our own program, started in the same way, tells where the ranks land.
Run find_placement(const Point& point, const Folder& folder) {
  const fs::path file = folder.file(point.key, ".ranks");
  launch_gridcube(point, folder, "ranks", file);
  const ResultReader reader(file);
  fs::remove(file);
  Run run{reader.attributes(0), {}, {reader.table(0, "ranks")}};
  if (std::ssize(run.tables[0].integers("rank")) != point.ranks)
    throw run_failed("`{}` made a job of {} ranks.\nCheck `launcher`.", launcher_of(point),
                     run.tables[0].rows());
  return run;
}

Run time_own_command(const Point& point, const Folder& folder) {
  const OwnCommand& own = point.own.value();
  const fs::path log = folder.file(point.key, ".log");
  const std::string script = divide_line(own.line).script(launcher_of(point));
  Run run = find_placement(point, folder);
  Numbers samples_s;
  const Duration started = real_now();
  const Run files = watch_launches(own, folder, [&](std::int64_t /*repeat*/) {
    fs::resize_file(log, 0);
    const Duration before = real_now();
    launch(point, script, log);
    const double launch_s = to_seconds(real_now() - before);
    std::ifstream output(log);
    samples_s.push_back(own.time_pattern.empty() ? launch_s
                                                 : reported_time_s(output, own.time_pattern));
  });
  run.summary.include(own.summary)
      .set("nodes", point.ranks)
      .set("processes", point.ranks)
      .set("threads", point.threads)
      .set("time_s", quantile(samples_s, 0.5))
      .set("oversubscribed", run.summary.number("ranks_per_core") * point.threads > 1)
      .set("repeat", own.repeat)
      .set("timed_by", own.time_pattern.empty() ? "the whole launch" : "its own output")
      .set("work", "cpu")
      .set("links", "real")
      .set("wall_s", to_seconds(real_now() - started))
      .set("command", "study")
      .set("command_line", script);
  run.provenance = files.provenance;
  run.tables.insert(run.tables.end(), {{"samples", {{"time_s", "s", samples_s}}}, files.tables[0]});
  add_fingerprint(run, RunKind::command, own.parameters);
  return run;
}

struct RecordingLaunch {
  std::string line;
  fs::path file;

  std::string script(const Point& point, std::string_view program) const {
    return divide_line(line).script(
        fmt::format("{} {} record --force --out {} --", launcher_of(point), program, quoted(file)));
  }
};

std::vector<RecordingLaunch> launches_of(const OwnCommand& own, const Folder& folder,
                                         std::int64_t repeat) {
  std::vector<RecordingLaunch> launches;
  if (!own.startup_line.empty())
    launches.push_back({own.startup_line, folder.recordings(own, Recorded::startup)[repeat]});
  launches.push_back({own.line, folder.recordings(own, Recorded::run)[repeat]});
  return launches;
}

// Gives what the recordings were made from.
Run make_or_reuse_recordings(const Point& point, const Folder& folder, const fs::path& log) {
  const OwnCommand& own = point.own.value();
  const fs::path about = folder.recording_files(own);
  // Another job may be making the same ones, to replay them with other options.
  const FileLock lock(folder.file(own.key, ".lock"), FileLock::Mode::queued);
  if (!folder.has_recordings(point)) {
    fs::remove(about);
    const Run files = watch_launches(own, folder, [&](std::int64_t repeat) {
      for (const RecordingLaunch& recording : launches_of(own, folder, repeat)) {
        fs::remove(recording.file);
        launch(point, recording.script(point, quoted(own_program())), log);
      }
    });
    ResultWriter writer(about, true);
    writer.add(files);
    writer.publish();
  }
  const ResultReader reader(about);
  return {{}, reader.attributes(0), {reader.table(0, "files")}};
}

void set_alarm(Duration after) {
  const auto microseconds = std::chrono::ceil<std::chrono::microseconds>(after).count();
  const itimerval timer{{}, {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

// At the time-out the alarm ends this process, which is a copy made for the purpose.
void sweep_here(World& world, const Point& point, const Settings& settings, const RunSink& sink) {
  set_alarm(point.timeout.value_or(Duration{}));
  run_sweep(world, *point.subject, settings, [&](Run run) {
    run.provenance.set("command", std::string(point.subject->name));
    sink(std::move(run));
  });
  set_alarm({});
}

void record_and_replay(World& world, const Point& point, const Folder& folder,
                       ResultWriter& writer) {
  const OwnCommand& own = point.own.value();
  const fs::path log = folder.file(point.key, ".log");
  if (point.anchor) make_or_reuse_recordings(*point.anchor, folder, log);
  const Run files = make_or_reuse_recordings(point, folder, log);
  Settings settings = folder.settings_of(point);
  settings.set_paths(replay::parameter::recording, folder.recordings(own, Recorded::run));
  // They are repeats, even if the program changes a file that it names.
  if (settings.text(replay::parameter::merge) == replay::parameter::merge.fallback)
    settings.set(replay::parameter::merge, "all");
  if (!own.startup_line.empty())
    settings.set_paths(replay::parameter::startup, folder.recordings(own, Recorded::startup));
  std::string command_line;
  for (std::int64_t repeat = 0; repeat < own.repeat; ++repeat) {
    for (const RecordingLaunch& recording : launches_of(own, folder, repeat))
      command_line += recording.script(point, "gridcube") + " && ";
  }
  command_line += command_line_of(*point.subject, settings) + plugin_options();
  sweep_here(world, point, settings, [&](Run run) {
    if (run.summary["processes"] != Value{point.ranks})
      throw run_failed(
          "The program saw {} of its {} ranks.\nBuild it with the MPI that launches it.",
          run.summary.text("processes"), point.ranks);
    run.summary.include(own.summary);
    // The line changes with the rank count, and its pattern does not.
    run.provenance.include(own.parameters)
        .include(files.provenance)
        .set("recorded_command", own.pattern)
        .set(parameter_key("recorded-command"), Value{})
        .set("command_line", command_line);
    run.tables.push_back(files.tables[0]);
    add_fingerprint(run, RunKind::replay);
    writer.add(run);
  });
}

}  // namespace

void run_point(World& world, const Point& point, const Folder& folder) {
  const fs::path file = folder.file(point.key, ".h5");
  if (point.ranks > 0 && !point.own) {
    // Under another name at first, since an interrupted command keeps a part of its runs.
    const fs::path launched = folder.file(point.key, ".launched");
    launch_gridcube(point, folder,
                    point.command_line.substr(point.command_line.find(' ') + 1) + plugin_options(),
                    launched);
    return fs::rename(launched, file);
  }
  ResultWriter writer(file, false);
  if (point.subject == nullptr) {
    writer.add(time_own_command(point, folder));
  } else if (point.own) {
    record_and_replay(world, point, folder, writer);
  } else {
    sweep_here(world, point, point.settings, [&](Run run) {
      run.provenance.set("command_line", point.command_line + plugin_options());
      writer.add(run);
    });
  }
  writer.publish();
}

}  // namespace gridcube::study
