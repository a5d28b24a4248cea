#pragma once

#include <map>

#include "calibration/measurement.hpp"

namespace gridcube::calibration {

struct RepeatedTime {
  double seconds = 0;
  std::string_view file;
};

using RepeatedTimes = std::map<Point, std::vector<RepeatedTime>>;

std::vector<Measurement> medians_of(const RepeatedTimes& times);

// One note for each benchmark whose repeats differ by more than twice at their median size.
std::vector<std::string> notes_on_repeats(const RepeatedTimes& times);

}  // namespace gridcube::calibration
