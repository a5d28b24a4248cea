#pragma once

#include "gridcube/core/settings.hpp"

namespace gridcube::reserve {

namespace parameter {

using enum Parameter::Form;

inline constexpr Parameter clock{"clock", "", "virtual",
                                 "virtual (emulated), or wall with a rank for each node"};
inline constexpr Parameter workload{
    "workload", "", "", "A trace: SWF, `sacct --parsable2` output or Batsim JSON, plain or gzipped",
    path};
inline constexpr Parameter requests{
    "requests", "", "", "A table of id,user,submit,earliest,latest,duration,nodes,jobs,cancel",
    path};
inline constexpr Parameter limit{"limit", "",          "", "Take only a trace's first jobs",
                                 sweep,   Unit::number};
inline constexpr Parameter nodes{
    "nodes", "",
    "",      "The machine's size. The default is the trace's own, or 64 for generated jobs",
    sweep,   Unit::number};
inline constexpr Parameter load{
    "load", "",
    "",     "Rescale arrivals to this share of the machine; generated ones default to 0.7",
    sweep,  Unit::number};
inline constexpr Parameter speed{
    "speed", "",         "1G", "Batsim: a node's flop/s, which times the compute profiles",
    sweep,   Unit::per_s};
inline constexpr Parameter jobs{
    "jobs", "", "2000", "Jobs to generate, with Poisson arrivals", sweep, Unit::number};
inline constexpr Parameter run_time{"run-time",
                                    "",
                                    "exponential(1h)",
                                    "Of generated jobs; each asks for up to three times as long",
                                    sweep,
                                    Unit::seconds};
inline constexpr Parameter width{"width", "",          "lognormal(4, 1)", "Nodes of generated jobs",
                                 sweep,   Unit::number};

inline constexpr Parameter policy{"policy", "", "easy",
                                  "The best-effort queue: easy (backfilling) or fcfs"};
inline constexpr Parameter reserved{
    "reserved", "",          "0", "The share of a trace's jobs that ask for a reservation",
    sweep,      Unit::number};
inline constexpr Parameter notice{
    "notice", "", "1d", "From such a request to its earliest start", sweep, Unit::seconds};
inline constexpr Parameter flexibility{
    "flexibility", "", "2", "Its window over its duration; 1 is rigid", sweep, Unit::number};
inline constexpr Parameter placement{"placement", "", "earliest",
                                     "Where in its window a booking goes: earliest or latest"};
inline constexpr Parameter no_shift{"no-shift", "", "", "Never move a booking", flag};
inline constexpr Parameter search_steps{
    "search-steps", "", "4000", "Trial placements after which the search for room gives up", sweep,
    Unit::number};
inline constexpr Parameter mtbf{
    "mtbf", "", "", "Mean time for which each node runs before it fails", sweep, Unit::seconds};
inline constexpr Parameter mttr{"mttr", "", "1h", "Mean time to repair one", sweep, Unit::seconds};
inline constexpr Parameter time_scale{
    "time-scale", "",
    "",           "Wall clock: scenario seconds to a real second; the default keeps delays small",
    sweep,        Unit::number};

}  // namespace parameter

Parameters parameters();

}  // namespace gridcube::reserve
