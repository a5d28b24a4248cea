#pragma once

#include "calibration/measurement.hpp"
#include "gridcube/platform/platform.hpp"

namespace gridcube::calibration {

struct Calibration {
  // Those that were fitted.
  Measurements measurements;
  Platform platform;
};

// The machine that explains the measurements. `known` has what they cannot tell: the topology, the
// cores, and perhaps the library, its algorithms, its eager limit and the memory's bandwidth.
// `budget` is in real time.
Calibration fit_machine(Measurements measurements, const Platform& known, Duration budget);

// Unless it says otherwise, a network's switches are taken to be joined widely enough for all their
// nodes to send at once. Gives the text with that `link_width`, if the topology has any.
std::string with_balanced_links(const std::string& topology);

}  // namespace gridcube::calibration
