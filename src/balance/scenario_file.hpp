#pragma once

#include <optional>

#include "gridcube/balance/parameters.hpp"
#include "gridcube/balance/scenario.hpp"

namespace gridcube::balance {

// A setting that keeps its place in the file, for errors that show only once the grid is known.
struct Placed {
  std::string text;
  std::string place;

  template <class Parse>
  auto read(Parse parse) const {
    try {
      return parse(text);
    } catch (const Error& error) {
      throw error.at(place);
    }
  }
};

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
