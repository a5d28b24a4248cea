#pragma once

#include "gridcube/results/run.hpp"

namespace gridcube::replay {

// What a reader of a replay's figures must know of its recording, in sentences.
std::string caveats(const Record& about_recording, const Record& summary);

}  // namespace gridcube::replay
