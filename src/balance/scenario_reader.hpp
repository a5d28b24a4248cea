#pragma once

#include "gridcube/balance/parameters.hpp"
#include "gridcube/balance/scenario.hpp"

namespace gridcube::balance {

// A scenario file, if the options name one, with the options laid over it.
struct ScenarioSource {
  Settings settings;
  std::string file_text;

  explicit ScenarioSource(const Settings& options);

  // Collective. `point` is one of the settings' sweep. Only rank 0 reads the workload.
  Scenario read(World& world, const Settings& point, Clock clock) const;
};

// True if speeds and tasks are the defaults that were fitted to the paper's results.
bool is_fitted(const Settings& point);

}  // namespace gridcube::balance
