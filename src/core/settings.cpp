#include "gridcube/core/settings.hpp"

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube {
namespace {

void check_run_count(std::size_t count) {
  if (count > limits::runs) {
    throw bad_input("the lists make more than {} runs.\nSplit the sweep.", limits::runs);
  }
}

}  // namespace

Settings& Settings::set(const Parameter& parameter, std::string text, std::string origin) {
  given_[parameter.name] = {std::move(text), std::move(origin)};
  return *this;
}

Settings& Settings::set_paths(const Parameter& parameter, std::vector<std::string> paths) {
  std::string text;
  for (const std::string& path : paths)
    text += (text.empty() ? "" : " ") + (paths.size() > 1 ? shell_quote(path) : path);
  given_[parameter.name] = {std::move(text), {}, std::move(paths)};
  return *this;
}

std::vector<std::string> Settings::paths(const Parameter& parameter) const {
  if (text(parameter).empty()) return {};
  const bool are_several = has(parameter) && given_.at(parameter.name).paths.size() > 1;
  return are_several ? given_.at(parameter.name).paths : std::vector{text(parameter)};
}

Settings& Settings::unset(const Parameter& parameter) {
  given_.erase(parameter.name);
  return *this;
}

void Settings::override_with(const Settings& stronger) {
  for (const auto& [name, given] : stronger.given_) given_[name] = given;
}

std::string Settings::text(const Parameter& parameter) const {
  return has(parameter) ? given_.at(parameter.name).text : std::string(parameter.fallback);
}

std::string Settings::origin(const Parameter& parameter) const {
  const bool placed = has(parameter) && !given_.at(parameter.name).origin.empty();
  return placed ? given_.at(parameter.name).origin : fmt::format("--{}", parameter.name);
}

bool Settings::flag(const Parameter& parameter) const {
  static constexpr auto truths = std::to_array<std::string_view>({"false", "true"});
  return has(parameter) && get(parameter, one_of<bool>(truths));
}

std::uint64_t Settings::seed() const { return get(seed_parameter, whole_in(0, INT64_MAX)); }

void Settings::refuse(const Parameter& parameter, std::string_view reason) const {
  if (has(parameter)) throw bad_input("{}: {}\nLeave it out.", origin(parameter), reason);
}

std::vector<std::string> Settings::expand(std::string_view values) {
  std::vector<std::string> expanded;
  for (const std::string_view value : split(values, ',')) {
    const auto range = parse_range(value, limits::runs);
    if (!range) {
      expanded.emplace_back(value);
      continue;
    }
    for (std::int64_t i = range->first; i <= range->second; ++i)
      expanded.push_back(std::to_string(i));
    check_run_count(expanded.size());
  }
  return expanded;
}

std::vector<Settings> Settings::sweep(Parameters parameters) const {
  std::vector<Settings> points{*this};
  for (const Parameter* parameter : parameters) {
    if (!parameter->sweeps() || !has(*parameter)) continue;
    const std::vector<std::string> values = get(*parameter, expand);
    check_run_count(points.size() * values.size());
    std::vector<Settings> widened;
    for (const Settings& point : points) {
      for (const std::string& value : values) {
        widened.emplace_back(point).set(*parameter, value, origin(*parameter));
      }
    }
    points = std::move(widened);
  }
  return points;
}

}  // namespace gridcube
