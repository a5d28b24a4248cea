#pragma once

#include "gridcube/core/settings.hpp"
#include "gridcube/platform/parameters.hpp"

namespace gridcube::balance {

namespace parameter {

using enum Parameter::Form;

inline constexpr Parameter scenario{"scenario", "", "", "A scenario file; options override it",
                                    path};

inline constexpr Parameter grid{"grid", "grid.shape", "",
                                "CLUSTERS/NETWORKS/PES, or `hosts` for a network on each host. The "
                                "default is `hosts`, but 2/5/25 on the virtual clock"};
inline constexpr Parameter platform{machine_parameter::platform.name, "grid.platform", "",
                                    machine_parameter::platform.help, path};
inline constexpr Parameter machine{machine_parameter::machine.name, "grid.machine", "",
                                   machine_parameter::machine.help, path};
inline constexpr Parameter topology{
    "topology", "grid.topology", "",
    "A machine's network, as for `gridcube bench`, in place of --grid"};
inline constexpr Parameter nodes{
    "nodes", "grid.nodes", "", "Of the machine; the default is all, where it has a set number",
    sweep,   Unit::number};
inline constexpr Parameter ranks_per_node{machine_parameter::ranks_per_node.name,
                                          "grid.ranks_per_node",
                                          "",
                                          "PEs on each node; the default is one for each core",
                                          sweep,
                                          Unit::number};
inline constexpr Parameter speed{
    "speed",
    "grid.speed",
    "uniform(0.5, 1.5)",
    "Instructions per second: a number, a distribution, or [a,b,...] with one for each PE",
    vector,
    Unit::per_s};
inline constexpr Parameter network_latency{
    "network-latency", "links.network.latency", "50us", "Inside a network", sweep, Unit::seconds};
inline constexpr Parameter network_bandwidth{
    "network-bandwidth", "links.network.bandwidth", "10Gbit/s", "Of each PE's own link", sweep,
    Unit::bytes_per_s};
inline constexpr Parameter cluster_latency{
    "cluster-latency", "links.cluster.latency", "1ms", "Between networks", sweep, Unit::seconds};
inline constexpr Parameter cluster_bandwidth{"cluster-bandwidth",
                                             "links.cluster.bandwidth",
                                             "1Gbit/s",
                                             "Of a network's way out, which its PEs share",
                                             sweep,
                                             Unit::bytes_per_s};
inline constexpr Parameter grid_latency{
    "grid-latency", "links.grid.latency", "20ms", "Between clusters", sweep, Unit::seconds};
inline constexpr Parameter grid_bandwidth{"grid-bandwidth",
                                          "links.grid.bandwidth",
                                          "100Mbit/s",
                                          "Of a cluster's way out, which its PEs share",
                                          sweep,
                                          Unit::bytes_per_s};

inline constexpr Parameter workload{
    "workload", "workload.file", "",
    "A task table, or a trace in SWF, sacct or Batsim format; plain or gzipped", path};
inline constexpr Parameter limit{"limit", "workload.limit", "", "Take only the first tasks",
                                 sweep,   Unit::number};
inline constexpr Parameter load{
    "load", "workload.load",
    "",     "Rescale arrivals to this share of the grid's speed; generated ones default to 0.8",
    sweep,  Unit::number};
inline constexpr Parameter tasks{"tasks", "workload.tasks", "2000", "Tasks to generate",
                                 sweep,   Unit::number};
inline constexpr Parameter instructions{"instructions",
                                        "workload.instructions",
                                        "uniform(17, 51)",
                                        "A number, uniform(LEAST, MOST), exponential(MEAN), "
                                        "lognormal(MEDIAN, SIGMA) or pareto(LEAST, INDEX)",
                                        sweep,
                                        Unit::number};
inline constexpr Parameter bytes{
    "bytes", "workload.bytes",
    "1000",  "A size or a distribution, for tasks whose source gives none",
    sweep,   Unit::bytes};
inline constexpr Parameter arrivals{
    "arrivals", "workload.arrivals", "",
    "batch, poisson or bursty(TASKS). The default is batch, but poisson with --load"};
inline constexpr Parameter homes{
    "homes", "workload.homes", "",
    "even, skewed(EXPONENT), one or root; for a trace also site or user"};

inline constexpr Parameter policy{
    "policy", "balance.policy", "none,hierarchical",
    "Policies to compare: none, hierarchical, adaptive, central, stealing, ideal", list};
inline constexpr Parameter order{"order", "balance.order", "fifo",
                                 "Queue order within a priority: fifo or shortest"};
inline constexpr Parameter period{
    "period", "balance.period", "", "Time between load reports; the default suits the tasks",
    sweep,    Unit::seconds};
inline constexpr Parameter tolerance{
    "tolerance", "balance.tolerance", "0.05", "Overloaded is above the average by this fraction",
    sweep,       Unit::number};
inline constexpr Parameter net_max{"net-max", "balance.net_max",
                                   "1",       "Overloaded PEs that make a network escalate",
                                   sweep,     Unit::number};
inline constexpr Parameter clu_max{"clu-max", "balance.clu_max",
                                   "1",       "Overloaded networks that make a cluster escalate",
                                   sweep,     Unit::number};
inline constexpr Parameter estimate_error{"estimate-error",
                                          "balance.estimate_error",
                                          "1",
                                          "Policies see task sizes wrong by up to this factor",
                                          sweep,
                                          Unit::number};
inline constexpr Parameter work{"work", "balance.work", "sleep",
                                "How a real rank spends a task's time: sleep or cpu"};
inline constexpr Parameter time_scale{
    "time-scale", "balance.time_scale",
    "",           "Scenario seconds to a real second; the default aims at 2% distortion",
    sweep,        Unit::number};

inline constexpr Parameter mtbf{"mtbf", "failures.mtbf",
                                "",     "Mean time for which each member runs before it fails",
                                sweep,  Unit::seconds};
inline constexpr Parameter mttr{"mttr", "failures.mttr",
                                "",     "Mean time to repair one; without it they stay failed",
                                sweep,  Unit::seconds};
inline constexpr Parameter failure_level{"failure-level", "failures.level", "pe",
                                         "What fails together: pe, network or cluster"};
inline constexpr Parameter heartbeat{
    "heartbeat", "failures.heartbeat",
    "",          "Time between signs of life where members can fail; the default is two periods",
    sweep,       Unit::seconds};

}  // namespace parameter

Parameters parameters();

}  // namespace gridcube::balance
