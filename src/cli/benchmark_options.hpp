#pragma once

#include "calibration/benchmark_files.hpp"
#include "cli/command.hpp"

// How `calibrate` and `validate` are told what a benchmark's output does not say.
namespace gridcube::cli {

inline constexpr Parameter between_nodes_parameter{
    "between-nodes", "", "", "Two-rank files whose ranks were on two nodes; alone, all the files",
    Parameter::Form::paths};
inline constexpr Parameter within_node_parameter{
    "within-node", "", "", "Files whose ranks were all on one node; alone, all the files",
    Parameter::Form::paths};
inline constexpr Parameter measured_ranks_per_node{
    "ranks-per-node", "", "", "That the benchmarks ran with", Parameter::Form::single};
inline constexpr Parameter measured_nodes{
    "nodes", "", "", "That OSU's collectives ran on; the default is 2", Parameter::Form::single};

calibration::BenchmarkFiles benchmark_files(const Invocation& invocation, Texts files);

}  // namespace gridcube::cli
