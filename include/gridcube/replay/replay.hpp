#pragma once

#include "gridcube/runtime/sweep.hpp"

namespace gridcube::replay {

namespace parameter {

using enum Parameter::Form;

inline constexpr Parameter recording{"recording", "", "",
                                     "Files from `gridcube record`, or OTF2 traces", paths};
inline constexpr Parameter merge{
    "merge", "", "repeats",
    "Which recordings make one run: repeats of one command, all with the same ranks, or none",
    single};
inline constexpr Parameter region{"region", "", "marked",
                                  "What to replay: what is marked with MPI_Pcontrol, if anything "
                                  "is; the whole; or the main loop"};
inline constexpr Parameter startup{
    "startup", "", "", "Recordings of runs with no steps, whose time is left out", paths};
inline constexpr Parameter clock{"clock", "", "virtual", "A replay is always emulated"};
inline constexpr Parameter speed{
    "speed", "",
    "1",     "Of each node, against the processor that was recorded: a number or a distribution",
    sweep,   Unit::number};
inline constexpr Parameter anchor{
    "anchor", "", "",
    "RANKS=SECONDS: scale compute so that the recording of so many ranks takes its measured time",
    single};
inline constexpr Parameter anchor_on{
    "anchor-on", "", "",
    "Options of the anchor's run, like 'bandwidth=1GB/s'; the default is a sweep's first point",
    single};
inline constexpr Parameter placement{
    "placement", "", "in-order",
    "Of ranks on nodes: in-order, random, optimized, or [a,b,...] with each rank's node", vector};
inline constexpr Parameter no_tolerance{
    "no-tolerance", "", "", "Skip the further replays that find the latency which costs 5%", flag};

}  // namespace parameter

Parameters parameters();

// `gridcube replay`: one run for each recording, or set of repeats, at each point.
const Subject& subject();

}  // namespace gridcube::replay
