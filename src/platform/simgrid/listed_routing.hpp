#pragma once

#include "platform/simgrid/zones.hpp"

// The routings of zones whose file lists routes between their members.
namespace gridcube::simgrid {

struct ListedRoute {
  Member from = 0;
  Member to = 0;
  Leg leg;
};

// Only the listed routes exist.
std::unique_ptr<Routing> full_routing(std::vector<ListedRoute> routes);

// Listed routes are chained into those with the fewest links. These two differ only where several
// are as short, and each then takes the one that SimGrid's algorithm of that name finds.
std::unique_ptr<Routing> floyd_routing(std::vector<ListedRoute> routes);
std::unique_ptr<Routing> dijkstra_routing(std::vector<ListedRoute> routes);

}  // namespace gridcube::simgrid
