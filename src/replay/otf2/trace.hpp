#pragma once

#include "replay/recording.hpp"

// Score-P's traces. `file` is the anchor, like `traces.otf2`. A build without OTF2 refuses them.
namespace gridcube::replay::otf2 {

// The attributes that its recording begins with.
Record describe_trace(const std::string& file);

RecordingPointer import_trace(const std::string& file);

}  // namespace gridcube::replay::otf2
