#pragma once

#include "replay/recording.hpp"

namespace gridcube::replay {

// Noise only ever adds time. So of several recordings of one run, this has the events of the
// quickest, and each interval as short as any of them had it.
RecordingPointer merge(std::span<const RecordingPointer> repeats);

}  // namespace gridcube::replay
