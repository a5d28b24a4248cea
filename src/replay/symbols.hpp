#pragma once

#include <span>

#include "replay/recording.hpp"

namespace gridcube::replay {

// Each site's place is a file and an address in it, with a tab between. It becomes the name of the
// function there, with its source line if that is known.
void name_places(std::span<CallSite> sites);

}  // namespace gridcube::replay
