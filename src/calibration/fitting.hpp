#pragma once

#include <span>

#include "calibration/measurement.hpp"
#include "gridcube/platform/platform.hpp"
#include "gridcube/runtime/world.hpp"

namespace gridcube::calibration {

// What the stages of one fit share.
struct Fitting {
  // Of one rank.
  World& world;
  std::span<const Measurement> times;
  // What the budget allows for emulating each of them once.
  double most_messages;
  // Real time, after which a stage makes do with what it has.
  Duration deadline = never;
};

// By bytes.
using Sizes = std::map<std::int64_t, std::vector<Measurement>>;

// How far from the model a good measurement typically lies, as a logarithm.
inline constexpr double usual_error = 0.2;

// The rules that best explain the collectives' times, at the platform's costs.
std::vector<AlgorithmRule> find_rules(const Fitting& fitting, Platform platform);

// What then remains between the model and each size that was measured.
std::vector<SlowdownCurve> fit_slowdowns(const Fitting& fitting, Platform platform);

}  // namespace gridcube::calibration
