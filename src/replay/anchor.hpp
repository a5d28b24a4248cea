#pragma once

#include "gridcube/core/settings.hpp"
#include "gridcube/core/time.hpp"

// An anchor says what one run really took on one machine. A point of a sweep carries all that it
// needs to know of that run, so a study can run it alone, and its command line repeats it.
namespace gridcube::replay {

struct Anchor {
  std::int32_t ranks = 0;
  Duration time{};
  // Of the replay that is made to take that time.
  Settings point;

  // Of its recording and its machine.
  std::string digest() const;
  // Whether `other` replays on the anchor's machine.
  bool has_machine_of(const Settings& other) const;
};

std::optional<Anchor> read_anchor(const Settings& point);

// Gives the points of one sweep the same anchor: the first one's machine, and the first recording
// that has the anchor's ranks. What `--anchor-on` names already stands.
void share_anchor(std::span<Settings* const> points);

// Unless `--anchor-on` names some for that option.
void set_anchor_files(Settings& point, const Parameter& option,
                      const std::vector<std::string>& files);

// What `--anchor-on` says of the machine, like `bandwidth 1GB/s, topology ring`.
std::string describe_anchor_machine(const Settings& point);

// `counts` lists the ranks of the recordings that there are.
Error no_recording_for_anchor(std::int32_t ranks, std::string_view counts);

}  // namespace gridcube::replay
