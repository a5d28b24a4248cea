#pragma once

#include <span>

#include "gridcube/results/run.hpp"

// What a run was made from, as its attributes say:
//   `kind`;
//   `parameter_NAME` for each parameter that had an effect, as a number where it is one;
//   `digest_NAME` for the contents of each file, and for the plug-ins and the build.
// The fingerprint is a digest of all those.
namespace gridcube {

inline constexpr std::string_view parameter_prefix = "parameter_";
inline constexpr std::string_view digest_prefix = "digest_";

// Like `parameter_latency_s`.
std::string parameter_key(std::string_view name, Unit unit = Unit::none);
inline std::string parameter_key(const Parameter& parameter) {
  return parameter_key(parameter.name, parameter.unit);
}

std::string digest_key(std::string_view name);

// `latency`, for `parameter_latency_s` or `digest_latency`. Empty for any other attribute.
std::string_view ingredient_name(std::string_view key);

// A number in the unit, or else the text, which may be a distribution.
Value parameter_value(const std::string& text, Unit unit);

// Runs have the same one if they differ in nothing but the ingredients that are `ignored`.
std::string fingerprint(const Record& run, std::span<const std::string_view> ignored = {});

// Gives the run its kind, its ingredients and their fingerprint. What the run itself says of an
// ingredient stands.
void add_fingerprint(Run& run, RunKind kind, const Record& ingredients = {});

}  // namespace gridcube
