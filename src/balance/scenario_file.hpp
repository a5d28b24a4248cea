#pragma once

#include <optional>

#include "gridcube/balance/parameters.hpp"
#include "gridcube/balance/scenario.hpp"

namespace gridcube::balance {

// A scenario file, if the options name one, with the options laid over it.
struct ScenarioFile {
  struct Event {
    Change change;
    Placed target;
  };

  explicit ScenarioFile(const Settings& options);

  Settings settings;
  std::string text;
  // From `[[grid.cluster]]` tables: the tree, and each cluster's own speeds if it has them.
  Shape shape;
  std::vector<std::optional<Placed>> cluster_speeds;
  std::vector<Event> events;
};

}  // namespace gridcube::balance
