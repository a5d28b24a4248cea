#pragma once

#include "gridcube/balance/parameters.hpp"
#include "gridcube/balance/scenario.hpp"
#include "gridcube/runtime/sweep.hpp"

namespace gridcube::balance {

// Several policies on the same grid and tasks.
struct Comparison {
  // Its workload and what depends on that are filled in when it runs.
  Scenario scenario;
  WorkloadSource source;
  // Without one it suits the tasks.
  std::optional<Duration> period;
  std::vector<std::string> policies;
  // A scale of 0 is one that keeps real delays small.
  Timing timing;
};

// Collective. Gives rank 0 each policy's result in turn, as soon as it and its gain are final.
void compare(World& world, Comparison comparison,
             const std::function<void(const Scenario&, const Result&)>& sink);

// `gridcube balance`: a comparison at each point.
const Subject& subject();

}  // namespace gridcube::balance
