// The points of Gridcube's own runs.
#include <algorithm>

#include "core/digest.hpp"
#include "gridcube/balance/paper.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/cube/bench.hpp"
#include "gridcube/platform/parameters.hpp"
#include "gridcube/replay/replay.hpp"
#include "gridcube/reserve/schedule.hpp"
#include "platform/shipped_machines.hpp"
#include "study/part.hpp"

namespace gridcube::study {
namespace {

const Subject* find_subject(std::string_view name) {
  const std::array subjects{&cube::subject(), &balance::subject(), &replay::subject(),
                            &balance::paper_subject(), &reserve::subject()};
  std::vector<std::string_view> names;
  for (const Subject* subject : subjects) names.push_back(subject->name);
  return subjects[choose(name, names)];
}

void check_readable(const std::string& file) {
  if (digest_of_file(file).empty())
    throw bad_input("cannot read {}.\nPaths in a study count from its own folder.", file);
}

// A list of files or of truths cannot be typed as one option.
std::vector<Placed> take_values(Part& part, const Parameter& parameter) {
  if (parameter.names_files() || parameter.form == Parameter::Form::flag)
    return part.take_items(parameter.name);
  const std::optional<Placed> value = part.take(parameter.name);
  return value ? std::vector{*value} : std::vector<Placed>{};
}

Settings take_given(Part& part, const Subject& subject, const Placed& run) {
  Settings given;
  const std::string_view operand =
      trim(std::string_view(run.text).substr(std::min(run.text.find(' '), run.text.size())));
  if (!operand.empty() && subject.operand == nullptr)
    throw bad_input("{}: `{}` takes its options as keys.", run.place, subject.name);
  if (!operand.empty()) given.set(*subject.operand, std::string(operand), run.place);
  if (subject.kind != RunKind::bench) return given;
  if (const auto size = part.take("size-per-rank")) {
    given.set(cube::parameter::size, size->text, size->place).set(cube::parameter::scaling, "weak");
    part.has_no_effect("size", "`size_per_rank` gives the size.");
    if (const auto scaling = part.take("scaling"); scaling && !scaling->read(parse_is_weak))
      part.has_no_effect("scaling", "`size_per_rank` makes the scaling weak.");
  }
  return given;
}

// A scenario file may choose the clock.
bool needs_ranks(const Subject& subject, const Settings& settings) {
  return std::ranges::any_of(subject.plan(settings).points, [&](const Settings& point) {
    return point.get(*subject.clock, one_of<Clock>(clock_names)) == Clock::wall;
  });
}

std::vector<int> rank_counts(const Settings& settings, std::int32_t ranks_per_node) {
  return settings.list(cube::parameter::nodes, [&](std::string_view text) {
    return static_cast<int>(parse_whole(text, 1, limits::nodes / ranks_per_node)) * ranks_per_node;
  });
}

void set_nodes(Settings& settings, int ranks, std::int32_t ranks_per_node, const Placed& run) {
  if (ranks % ranks_per_node != 0)
    throw bad_input(
        "{}: {} ranks do not fill nodes of {}.\nGive `nodes`, or another `ranks_per_node`.",
        run.place, ranks, ranks_per_node);
  settings.set(cube::parameter::nodes, std::to_string(ranks / ranks_per_node))
      .set(cube::parameter::no_baseline, "true");
}

// Says whether the counts were those of `ranks`.
bool add_for_each_count(std::vector<Point>& points, const Subject& subject, Settings settings,
                        const std::vector<int>& ranks, const Placed& run) {
  // Each node count is a point of its own, and the report finds the baseline among them.
  const bool by_nodes = subject.kind == RunKind::bench;
  const std::int32_t each = by_nodes ? cube::ranks_per_node_at(settings) : 1;
  // A command refuses what its only point does not use.
  for (const Unused::Entry& unused : subject.plan(settings).unused().entries)
    settings.unset(*unused.parameter);
  if (each > 1) settings.set(machine_parameter::ranks_per_node, std::to_string(each));
  const bool wall = needs_ranks(subject, settings);
  const bool has_nodes = by_nodes && settings.has(cube::parameter::nodes);
  const bool takes_ranks = !has_nodes && (by_nodes || wall);
  std::vector<int> counts = takes_ranks ? ranks : std::vector{0};
  if (has_nodes) counts = rank_counts(settings, each);
  if (counts.empty())
    throw bad_input("{}: this needs a list of `ranks`{}.", run.place,
                    wall ? ", or clock = \"virtual\"" : "");
  check_point_count(points.size() + counts.size());
  for (const int count : counts) {
    if (by_nodes) set_nodes(settings, count, each, run);
    points.push_back({.subject = &subject, .settings = settings, .ranks = wall ? count : 0});
  }
  return takes_ranks;
}

}  // namespace

std::vector<Settings> take_options(Part& part, const Subject& subject, const Settings& given) {
  std::vector<Settings> all{given};
  for (const Parameter* parameter : subject.parameters) {
    const std::vector<Placed> values = take_values(part, *parameter);
    if (values.empty()) continue;
    check_point_count(all.size() * values.size());
    std::vector<Settings> widened;
    for (const Settings& options : all) {
      for (const Placed& value : values)
        widened.emplace_back(options).set(*parameter, value.text, value.place);
    }
    all = std::move(widened);
  }
  for (const Settings& options : all) {
    for (const Parameter* parameter : subject.parameters) {
      const bool is_shipped = parameter == &machine_parameter::machine &&
                              find_shipped_machine(options.text(*parameter));
      if (parameter->names_files() && options.has(*parameter) && !is_shipped)
        options.get(*parameter, check_readable);
    }
  }
  Sweep whole = subject.plan(all.front());
  for (const Settings& options : std::span(all).subspan(1))
    std::ranges::move(subject.plan(options).points, std::back_inserter(whole.points));
  for (const Unused::Entry& unused : whole.unused().entries) {
    part.has_no_effect(unused.parameter->name, unused.reason);
    for (Settings& options : all) options.unset(*unused.parameter);
  }
  return all;
}

void add_subject_points(std::vector<Point>& points, Part& part, const Placed& run) {
  const Subject& subject =
      *run.read([](std::string_view text) { return find_subject(text.substr(0, text.find(' '))); });
  const std::vector<int> ranks = part.take_counts("ranks");
  bool uses_ranks = false;
  for (const Settings& options : take_options(part, subject, take_given(part, subject, run))) {
    for (Settings& settings : options.sweep(subject.parameters))
      uses_ranks |= add_for_each_count(points, subject, std::move(settings), ranks, run);
  }
  if (!uses_ranks)
    part.has_no_effect("ranks", subject.kind == RunKind::bench
                                    ? "`nodes` gives the counts."
                                    : "a point on the virtual clock launches no ranks.");
}

}  // namespace gridcube::study
