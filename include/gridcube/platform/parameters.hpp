#pragma once

#include "gridcube/core/settings.hpp"

// The options that describe a machine. A parameter's key is its place in a machine file.
namespace gridcube::machine_parameter {

using enum Parameter::Form;

inline constexpr Parameter machine{
    "machine", "", "",
    "A machine file, or archer2, athena, cirrus, fulhame, ethernet or infiniband", path};
inline constexpr Parameter platform{
    "platform", "", "", "A SimGrid platform file, which gives the hosts, links and routes", path};
inline constexpr Parameter ranks_per_node{
    "ranks-per-node", "", "", "The default is one for each core of a node", sweep, Unit::number};

inline constexpr Parameter latency{
    "latency", "link.latency",
    "1us",     "Of each link; on the wall clock links are real unless a link option is given",
    sweep,     Unit::seconds};
inline constexpr Parameter bandwidth{"bandwidth", "link.bandwidth", "1GB/s", "Of each link",
                                     sweep,       Unit::bytes_per_s};
inline constexpr Parameter delay{
    "delay", "network.delay", "1", "Multiplies the time that each hop takes", sweep, Unit::number};
inline constexpr Parameter switching{"switching", "network.switching", "store-and-forward",
                                     "store-and-forward or cut-through"};

inline constexpr Parameter node_latency{
    "node-latency", "node.latency", "", "Between two ranks of one node", sweep, Unit::seconds};
inline constexpr Parameter node_bandwidth{
    "node-bandwidth", "node.bandwidth", "", "Between two ranks of one node", sweep,
    Unit::bytes_per_s};
inline constexpr Parameter memory_bandwidth{
    "memory-bandwidth", "node.memory_bandwidth", "", "Shared by all messages inside a node", sweep,
    Unit::bytes_per_s};
inline constexpr Parameter reduce_bandwidth{
    "reduce-bandwidth", "node.reduce_bandwidth", "", "Of a core that combines two vectors", sweep,
    Unit::bytes_per_s};

inline constexpr Parameter library{"library", "library.name", "",
                                   "The MPI library whose rules pick each collective's algorithm"};
inline constexpr Parameter algorithm{
    "algorithm", "library.algorithm", "",
    "Overrides the library's choices, like allreduce=ring+bcast=binomial"};
inline constexpr Parameter eager{
    "eager", "library.eager", "", "A larger message waits for its receive", sweep, Unit::bytes};
inline constexpr Parameter overhead{"overhead", "library.overhead",
                                    "",         "Processor time for each message sent or received",
                                    sweep,      Unit::seconds};

}  // namespace gridcube::machine_parameter
