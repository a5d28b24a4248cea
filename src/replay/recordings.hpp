#pragma once

#include "gridcube/core/settings.hpp"
#include "replay/recording.hpp"

namespace gridcube::replay {

// The attributes of a recording or a trace, without reading its events. Refuses one that cannot be
// replayed.
Record describe_recording(const std::string& file);

// Why a replay refuses it, or nothing.
std::optional<std::string> why_refused(const Record& about);

// The recordings that `options` name, in groups that each make one run.
std::vector<Texts> group_repeats(const Settings& options);

// Makes what a point replays: its recordings merged, and cut to its region. A sweep does that once.
class Recordings {
 public:
  RecordingPointer at(const Settings& point);

 private:
  std::map<std::string, RecordingPointer> made_;
};

}  // namespace gridcube::replay
