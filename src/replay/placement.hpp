#pragma once

#include "replay/config.hpp"

namespace gridcube::replay {

// Collective. Places that keep ranks near those that they send to. It replays a few such
// placements and the ranks in order, and gives the quickest.
std::vector<Rank> optimized_places(World& world, Config config);

}  // namespace gridcube::replay
