#pragma once

#include <span>
#include <vector>

#include "replay/event.hpp"

namespace gridcube::replay {

// One member's part of a collective is a list of these, taken in turn. Sends do not block.
struct Step {
  bool sends = false;
  // In the communicator.
  std::int32_t peer = 0;
  std::int64_t bytes = 0;
};

// On the spanning tree of the Node API's collectives, turned to start at the root. `parts` has the
// bytes for each member, where the call gave them.
std::vector<Step> collective_steps(const Event& call, std::int32_t rank, std::int32_t size,
                                   std::span<const std::int64_t> parts);

}  // namespace gridcube::replay
