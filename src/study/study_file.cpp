#include <algorithm>
#include <cstdlib>

#include "gridcube/balance/paper.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/cube/bench.hpp"
#include "gridcube/replay/replay.hpp"
#include "gridcube/reserve/schedule.hpp"
#include "gridcube/runtime/engine.hpp"
#include "study/part.hpp"
#include "study/point_key.hpp"

namespace gridcube::study {
namespace {

constexpr Parameter always_virtual{"clock", "", "virtual", ""};

const Subject& find_subject(std::string_view name) {
  static const std::array subjects{
      Subject{"bench", cube::parameters(), &cube::parameter::program, &clock_parameter,
              cube::bench},
      Subject{"balance", balance::parameters(), &balance::parameter::scenario, &clock_parameter,
              balance::compare_policies},
      Subject{"replay", replay::parameters(), &replay::parameter::recording,
              &replay::parameter::clock, replay::replay},
      Subject{"paper", balance::paper_parameters(), nullptr, &always_virtual,
              balance::reproduce_paper},
      Subject{"schedule", reserve::parameters(), nullptr, &reserve::parameter::clock,
              reserve::schedule}};
  std::vector<std::string_view> names;
  for (const Subject& subject : subjects) names.push_back(subject.name);
  return subjects[choose(name, names)];
}

Settings take_settings(Part& part, const Subject& subject, const Placed& run) {
  Settings settings;
  const std::string_view operand =
      trim(std::string_view(run.text).substr(std::min(run.text.find(' '), run.text.size())));
  if (!operand.empty() && subject.operand == nullptr)
    throw bad_input("{}: `{}` takes its options as keys.", run.place, subject.name);
  if (!operand.empty()) settings.set(*subject.operand, std::string(operand), run.place);
  for (const Parameter* parameter : subject.parameters) {
    if (const auto entry = part.take(parameter->name))
      settings.set(*parameter, entry->text, entry->place);
  }
  if (subject.name != "bench") return settings;
  if (const auto entry = part.take("size-per-rank"))
    settings.set(cube::parameter::size, entry->text, entry->place)
        .set(cube::parameter::scaling, "weak");
  return settings;
}

void add_subject_points(std::vector<Point>& points, Part& part, const Point& blank,
                        const Placed& run) {
  const Subject& subject = *run.read(
      [](std::string_view text) { return &find_subject(text.substr(0, text.find(' '))); });
  const std::vector<int> ranks = part.take_ranks();
  for (const Settings& settings : take_settings(part, subject, run).sweep(subject.parameters)) {
    const bool wall = settings.get(*subject.clock, one_of<Clock>(clock_names)) == Clock::wall;
    // Each node count is a point of its own, and the report finds the baseline among them.
    const bool by_nodes = subject.name == "bench";
    std::vector<int> counts = wall || by_nodes ? ranks : std::vector{0};
    if (by_nodes && settings.has(cube::parameter::nodes)) {
      counts = settings.list(cube::parameter::nodes, [](std::string_view text) {
        return static_cast<int>(parse_whole(text, 1, limits::nodes));
      });
    }
    if (counts.empty())
      throw bad_input("{}: this needs a list of `ranks`{}.", run.place,
                      wall ? ", or clock = \"virtual\"" : "");
    for (const int count : counts) {
      check_point_count(points.size() + 1);
      Point& point = points.emplace_back(blank);
      point.subject = &subject;
      point.settings = settings;
      point.ranks = wall ? count : 0;
      if (by_nodes)
        point.settings.set(cube::parameter::nodes, std::to_string(count))
            .set(cube::parameter::no_baseline, "true");
    }
  }
}

int default_threads() {
  const char* threads = std::getenv("OMP_NUM_THREADS");
  return threads == nullptr ? 1 : std::max(std::atoi(threads), 1);
}

}  // namespace

Study read_study(const std::filesystem::path& path) {
  const TomlFile file(path);
  Study study{std::filesystem::absolute(path), {}, read_slurm(file)};
  std::vector<const toml::table*> parts = file.tables("part", {});
  if (parts.empty()) parts.push_back(nullptr);
  for (const toml::table* table : parts) {
    Part part(file, table);
    const auto launcher = part.take("launcher");
    Point blank{.threads = static_cast<int>(part.take_count("threads", default_threads())),
                .launcher = launcher ? launcher->text : ""};
    const auto run = part.take("run");
    const auto record = part.take("record");
    const auto command = record ? record : part.take("command");
    if (run.has_value() == command.has_value()) {
      throw bad_input(
          "{}: give either `run`, like \"bench sort\", or your own `command` to time or to "
          "`record`.",
          file.place(table != nullptr ? *table : file.root()));
    }
    if (record) {
      blank.subject = &find_subject("replay");
      blank.settings = take_settings(part, *blank.subject, {});
    }
    (run ? add_subject_points : add_command_points)(study.points, part, blank,
                                                    run ? *run : *command);
    part.refuse_untaken();
  }
  name_points(study);
  return study;
}

}  // namespace gridcube::study
