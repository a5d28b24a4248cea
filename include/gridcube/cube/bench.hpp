#pragma once

#include "gridcube/core/settings.hpp"
#include "gridcube/results/run.hpp"
#include "gridcube/runtime/world.hpp"

namespace gridcube::cube {

namespace parameter {

using enum Parameter::Form;

inline constexpr Parameter program{"program", "", "", "pi or sort"};
inline constexpr Parameter nodes{
    "nodes", "", "",
    "Node counts. The default doubles up to the ranks started, or to 64 on the virtual clock",
    list};
inline constexpr Parameter size{"size", "", "",
                                "Panels, keys or cells; each program has its default"};
inline constexpr Parameter repeat{"repeat", "", "5",
                                  "Timed runs after the warm-up, on the wall clock"};
inline constexpr Parameter speed{
    "speed", "", "1e9", "A virtual node's operations per second: a number or a distribution"};
inline constexpr Parameter latency{
    "latency", "", "1us",
    "Of each link; on the wall clock links are real unless a link option is given"};
inline constexpr Parameter bandwidth{"bandwidth", "", "1GB/s", "Of each link"};
inline constexpr Parameter delay{"delay", "", "1", "Multiplies the time that each hop takes"};
inline constexpr Parameter switching{"switching", "", "store-and-forward",
                                     "store-and-forward or cut-through"};

}  // namespace parameter

Parameters parameters();

// Collective. `gridcube bench`: one run for each node count at each point of the sweep.
void bench(World& world, const Settings& options, const RunSink& sink);

}  // namespace gridcube::cube
