#pragma once

#include "gridcube/network/job.hpp"
#include "replay/process_grid.hpp"

// Ways to map the ranks of a traffic graph to a job's nodes.
namespace gridcube::replay {

// By rank, its node. Every node but the last is full.
using Mapping = std::vector<NodeId>;

// Divides the ranks as the machine is divided: among clusters, then switches, then nodes.
Mapping divided(const Graph& graph, const network::Job& job, std::uint64_t seed);

// Swaps the ranks of whole nodes, to shorten the routes of heavy traffic. A mesh or a cube has
// neighbours that halving its nodes does not see.
Mapping annealed(const Graph& graph, const network::Job& job, Mapping mapping);

// With a block of the grid on each node: the most compact blocks, laid along the nodes in each
// order of the axes.
std::vector<Mapping> block_mappings(const ProcessGrid& grid, std::int32_t ranks_per_node);

}  // namespace gridcube::replay
