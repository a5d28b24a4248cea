#include <fmt/ranges.h>

#include <algorithm>

#include "core/digest.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/registry.hpp"
#include "results/fingerprint.hpp"
#include "study/part.hpp"

namespace gridcube::study {
namespace {

// A key leaves out the contents of files, so that a job finds its point even if they have changed
// since it was submitted. The folder compares those.
void name_point(Point& point) {
  std::string identity =
      point.ranks == 0 ? "" : fmt::format("{} {} {}\n", point.launcher, point.ranks, point.threads);
  if (point.subject != nullptr)
    point.command_line = command_line_of(*point.subject, point.settings);
  if (OwnCommand* own = point.own ? &*point.own : nullptr) {
    if (!point.launcher.empty()) own->parameters.set(parameter_key("launcher"), point.launcher);
    identity += fmt::format("{}\n{} {}\n", own->line, own->repeat, fingerprint(own->parameters));
    own->key = digest_of(identity + "recording");
  }
  point.key = digest_of(identity + point.command_line);
  if (point.own) point.command_line = point.own->line;
}

void add_points(std::vector<Point>& points, Part& part, const std::string& place) {
  const auto run = part.take("run");
  const auto record = part.take("record");
  const auto command = record ? record : part.take("command");
  if (run.has_value() == command.has_value()) {
    throw bad_input(
        "{}: give either `run`, like \"bench sort\", or your own `command` to time or to `record`.",
        place);
  }
  const std::size_t first = points.size();
  const auto load_plugins = [&] {
    for (const Placed& plugin : part.take_items("plugin")) plugin.read(load_plugin);
  };
  if (run) {
    load_plugins();
    add_subject_points(points, part, *run);
  } else {
    add_command_points(points, part, *command, record.has_value());
    if (record)
      load_plugins();
    else
      part.has_no_effect("plugin", "a `command` loads no plug-in of Gridcube's.");
  }

  const std::span<Point> added = std::span(points).subspan(first);
  if (std::ranges::all_of(added, [](const Point& point) { return point.ranks == 0; })) {
    for (const char* key : {"launcher", "threads"})
      part.has_no_effect(key, "a point on the virtual clock launches no ranks.");
  }
  const auto launcher = part.take("launcher");
  const auto timeout = part.take("timeout");
  const auto threads = run ? part.take_count("threads", default_threads()) : 0;
  share_anchor_settings(added);
  for (Point& point : added) {
    if (run) point.threads = static_cast<int>(threads);
    if (launcher) point.launcher = launcher->text;
    if (timeout) point.timeout = timeout->read(parse_positive_duration);
    name_point(point);
  }
  link_to_anchor(added);
}

// So that a slip is told once and at once, and is not a failure of every point.
void check_virtual_points(World& world, const Study& study) {
  for (const Point& point : study.points) {
    if (point.ranks > 0) continue;
    const Sweep sweep = point.subject->plan(point.settings);
    for (const Settings& settings : sweep.points) sweep.prepare(world, settings);
  }
}

}  // namespace

int default_threads() {
  const char* threads = std::getenv("OMP_NUM_THREADS");
  return threads == nullptr ? 1 : std::max(std::atoi(threads), 1);
}

Study read_study(World& world, const std::filesystem::path& path) {
  const TomlFile file(path);
  Study study{std::filesystem::absolute(path), {}, read_slurm(file)};
  std::vector<const toml::table*> parts = file.tables("part", {});
  if (parts.empty()) parts.push_back(nullptr);
  KeyUse use;
  for (const toml::table* table : parts) {
    Part part(file, table, use);
    add_points(study.points, part, file.place(table != nullptr ? *table : file.root()));
  }
  use.refuse_unused(file);
  std::set<std::string> keys;
  std::erase_if(study.points, [&](const Point& point) { return !keys.insert(point.key).second; });
  check_virtual_points(world, study);
  return study;
}

}  // namespace gridcube::study
