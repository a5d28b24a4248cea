#include "replay/anchor.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <iomanip>
#include <set>
#include <sstream>

#include "gridcube/core/quantity.hpp"
#include "gridcube/replay/replay.hpp"
#include "network/diagnosis.hpp"
#include "replay/recordings.hpp"
#include "results/fingerprint.hpp"

namespace gridcube::replay {
namespace {

// By name, the options in which the anchor's run differs from a point. Only files are several.
using AnchorOptions = std::map<std::string_view, Texts>;

// The recording, and all that describes a machine.
std::vector<const Parameter*> parameters_of_anchor() {
  using namespace parameter;
  std::vector<const Parameter*> own(parameters().begin(), parameters().end());
  for (const Parameter* other :
       {&anchor, &anchor_on, &speed, &no_tolerance, &merge, &network::no_diagnosis_parameter,
        &network::what_if_parameter, &network::timeline_parameter})
    std::erase(own, other);
  return own;
}

AnchorOptions parse_anchor_options(std::string_view text) {
  std::vector<std::string_view> names;
  for (const Parameter* parameter : parameters_of_anchor()) names.push_back(parameter->name);
  AnchorOptions options;
  std::istringstream words{std::string(text)};
  for (std::string name, value; std::getline(words >> std::ws, name, '=');) {
    if (!(words >> std::quoted(value)))
      throw bad_input("{} has no value.\nWrite it like `bandwidth=1GB/s`.", quote(name));
    options[names[choose(name, names)]].push_back(value);
  }
  return options;
}

AnchorOptions anchor_options(const Settings& point) {
  return point.get(parameter::anchor_on, parse_anchor_options);
}

void set_anchor_options(Settings& point, const AnchorOptions& options) {
  std::ostringstream text;
  for (const auto& [name, values] : options) {
    for (const std::string& value : values) text << ' ' << name << '=' << std::quoted(value);
  }
  if (!options.empty()) point.set(parameter::anchor_on, text.str().substr(1));
}

Anchor parse_anchor(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '=');
  if (parts.size() != 2)
    throw bad_input("{} is not RANKS=SECONDS.\nWrite it like `64=12.5s`.", quote(text));
  return {static_cast<std::int32_t>(parse_whole(parts[0], 1, limits::nodes)),
          parse_positive_duration(parts[1])};
}

Texts recordings_with_ranks(std::span<Settings* const> points, std::int32_t ranks) {
  std::set<Texts> seen;
  std::set<Rank> counts;
  for (const Settings* point : points) {
    Texts files = point->paths(parameter::recording);
    if (!seen.insert(files).second) continue;
    const auto count = static_cast<Rank>(describe_recording(files.at(0)).number("ranks"));
    if (count == ranks) return files;
    counts.insert(count);
  }
  throw no_recording_for_anchor(ranks, fmt::to_string(fmt::join(counts, ", ")));
}

}  // namespace

std::string Anchor::digest() const {
  // A recording is the same one wherever it lies.
  return fingerprint(ingredients_of(point, parameters_of_anchor())
                         .set(parameter_key(parameter::recording), Value{})
                         .set(parameter_key(parameter::startup), Value{}));
}

bool Anchor::has_machine_of(const Settings& other) const {
  return std::ranges::all_of(parameters_of_anchor(), [&](const Parameter* option) {
    return option->form == Parameter::Form::paths || option == &seed_parameter ||
           parameter_value(point.text(*option), option->unit) ==
               parameter_value(other.text(*option), option->unit);
  });
}

std::optional<Anchor> read_anchor(const Settings& point) {
  if (!point.has(parameter::anchor)) {
    point.refuse(parameter::anchor_on, "there is no --anchor.");
    return std::nullopt;
  }
  point.refuse(parameter::speed, "--anchor finds the processor's speed.");
  Anchor anchor = point.get(parameter::anchor, parse_anchor);
  anchor.point = point;
  const AnchorOptions options = anchor_options(point);
  for (const Parameter* option : parameters_of_anchor()) {
    const auto given = options.find(option->name);
    if (given == options.end()) continue;
    if (option->form == Parameter::Form::paths) {
      anchor.point.set_paths(*option, given->second);
    } else {
      anchor.point.set(*option, given->second.back(), fmt::format("the anchor's {}", option->name));
    }
  }
  return anchor;
}

void share_anchor(std::span<Settings* const> points) {
  const Settings& first = *points.front();
  const std::optional<Anchor> anchor = read_anchor(first);
  if (!anchor) return;
  AnchorOptions options = anchor_options(first);
  for (const Parameter* option : parameters_of_anchor()) {
    const std::string value = first.text(*option);
    const auto differs = [&](const Settings* point) { return point->text(*option) != value; };
    if (options.contains(option->name) || std::ranges::none_of(points, differs)) continue;
    options[option->name] = option == &parameter::recording
                                ? recordings_with_ranks(points, anchor->ranks)
                                : first.paths(*option);
  }
  for (Settings* point : points) set_anchor_options(*point, options);
}

void set_anchor_files(Settings& point, const Parameter& option, const Texts& files) {
  AnchorOptions options = anchor_options(point);
  options.try_emplace(option.name, files);
  set_anchor_options(point, options);
}

std::string describe_anchor_machine(const Settings& point) {
  Texts parts;
  for (const auto& [name, values] : anchor_options(point)) {
    if (name != parameter::recording.name && name != parameter::startup.name)
      parts.push_back(fmt::format("{} {}", name, values.back()));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

Error no_recording_for_anchor(std::int32_t ranks, std::string_view counts) {
  return bad_input(
      "the anchor is a run on {0} ranks, but the recordings have {1}.\nAdd one of {0} ranks, or "
      "anchor at a count that was recorded.",
      ranks, counts);
}

}  // namespace gridcube::replay
