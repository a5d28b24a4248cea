#pragma once

#include "replay/recording.hpp"

namespace gridcube::replay {

// Consecutive events of one rank, by their positions.
struct Passage {
  std::int64_t first = 0;
  std::int64_t end = 0;
  // Of the time before each of them, this much counts.
  double share = 1;
  // If not, only that time does.
  bool has_calls = true;
};

// By rank, its passages in order.
using Region = std::vector<std::vector<Passage>>;

// A recording of the region alone, whose attribute `region` is `name`. A message or a collective
// is kept whole if any rank has its part in the region.
RecordingPointer excerpt(const Recording& whole, const Region& region, std::string_view name);

}  // namespace gridcube::replay
