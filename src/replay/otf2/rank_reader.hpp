#pragma once

#include "replay/otf2/archive.hpp"

namespace gridcube::replay::otf2 {

struct TracedRank {
  // Their communicators are the trace's. A collective has the bytes that this rank sent, and the
  // trace's name for it as its tag.
  std::vector<Event> events;
  // By MPI call, the time in those of which the trace does not say what they sent.
  std::map<std::string, std::int64_t> untraced_ns;
};

TracedRank read_location(Archive& archive, OTF2_LocationRef location, Rank rank, SiteTable& sites);

}  // namespace gridcube::replay::otf2
