#pragma once

#include <span>
#include <vector>

#include "gridcube/balance/scenario.hpp"

namespace gridcube::balance {

inline constexpr std::string_view ideal_policy = "ideal";

// For each task, the PE that would finish it soonest when it is submitted; of equals, the lowest.
// Tasks submitted together are placed in queue order.
std::vector<PeId> place_ideally(std::span<const TaskSpec> tasks, std::span<const double> speeds,
                                Order order);

// A task that ran away from its home, or from the root if it has none, has moved once, for free.
void count_ideal_moves(const Scenario& scenario, Result& result);

}  // namespace gridcube::balance
