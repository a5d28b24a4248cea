#pragma once

#include "gridcube/core/settings.hpp"

namespace gridcube::cube {

namespace parameter {

using enum Parameter::Form;

inline constexpr Parameter program{
    "program", "", "",
    "pi, sort, stencil, amdahl, exchange or traffic; or pingpong, sendrecv, barrier, bcast, "
    "reduce, allreduce, allgather or alltoall"};
inline constexpr Parameter nodes{"nodes",
                                 "",
                                 "",
                                 "Node counts. The default doubles up to the ranks started, or on "
                                 "the virtual clock to the machine's nodes or 64",
                                 list,
                                 Unit::number};
inline constexpr Parameter size{
    "size", "", "", "Panels, keys or cells; each program has its default", sweep, Unit::number};
inline constexpr Parameter scaling{"scaling", "", "strong",
                                   "strong, or weak to give each node --size"};
inline constexpr Parameter rounds{
    "rounds",
    "",
    "",
    "Of stencil and exchange (default 10), and of traffic and the MPI benchmarks (default 1)",
    sweep,
    Unit::number};
inline constexpr Parameter bytes{
    "bytes", "",
    "1KiB",  "In each message of exchange and traffic; for the MPI benchmarks, as in Intel's",
    sweep,   Unit::bytes};
inline constexpr Parameter pattern{
    "pattern", "", "complement",
    "Of traffic: complement, shift, transpose, bit-reversal, all-to-one, all-to-all or random"};
inline constexpr Parameter serial{
    "serial", "", "0.05", "The share of amdahl's work that node 0 does alone", sweep, Unit::number};
inline constexpr Parameter imbalance{
    "imbalance", "", "0", "In amdahl, the busiest node has this fraction more than the mean", sweep,
    Unit::number};
inline constexpr Parameter repeat{
    "repeat", "", "5", "Timed runs after the warm-up, on the wall clock", sweep, Unit::number};
inline constexpr Parameter no_baseline{"no-baseline", "", "",
                                       "Make no one-node run unless --nodes lists it", flag};
inline constexpr Parameter speed{
    "speed", "",
    "1e9",   "A virtual node's operations per second: a number or a distribution",
    sweep,   Unit::per_s};

}  // namespace parameter

// These two grow as plug-ins add programs with options of their own.
Parameters parameters();
// Those that only some programs read.
Parameters program_parameters();

}  // namespace gridcube::cube
