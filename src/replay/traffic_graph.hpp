#pragma once

#include "replay/recording.hpp"

namespace gridcube::replay {

struct Edge {
  Rank to = 0;
  // Bytes both ways, with an allowance for each message.
  double weight = 0;
};

// By vertex, its edges. Each is there from both its ends.
using Graph = std::vector<std::vector<Edge>>;

// Who sends how much to whom, as far as that does not depend on a collective's algorithm.
Graph traffic_graph(const Recording& recording, double bytes_per_message);

// A vertex for each part, where `part_of` gives each vertex's.
Graph contract(const Graph& graph, std::span<const Rank> part_of, Rank parts);

// Reorders `vertices`, so that few edges lead from the first `count` of them to the rest.
void bisect(const Graph& graph, std::span<Rank> vertices, std::size_t count, std::uint64_t seed);

}  // namespace gridcube::replay
