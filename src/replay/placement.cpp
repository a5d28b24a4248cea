#include "replay/placement.hpp"

#include <algorithm>
#include <numeric>

#include "replay/mappings.hpp"

namespace gridcube::replay {
namespace {

// Bytes times hops, of the busiest node and of the mean one. Each step waits for the former.
double cost_of(const Graph& graph, const network::Job& job, const Mapping& mapping) {
  Numbers costs;
  for (NodeId node = 0; const std::vector<Edge>& edges : contract(graph, mapping, job.nodes())) {
    double& cost = costs.emplace_back();
    for (const Edge& edge : edges)
      cost += edge.weight * static_cast<double>(job.topology.route(node, edge.to).size() - 1);
    ++node;
  }
  return std::ranges::max(costs) + std::accumulate(costs.begin(), costs.end(), 0.0) / job.nodes();
}

std::vector<Mapping> cheapest_two(const Graph& graph, const network::Job& job,
                                  std::vector<Mapping> mappings) {
  std::map<double, Mapping> by_cost;
  for (Mapping& mapping : mappings) {
    const double cost = cost_of(graph, job, mapping);
    by_cost.try_emplace(cost, std::move(mapping));
  }
  mappings.clear();
  for (auto& [cost, mapping] : by_cost) {
    if (mappings.size() < 2) mappings.push_back(std::move(mapping));
  }
  return mappings;
}

std::vector<Mapping> candidates_for(const Config& config) {
  const network::Job job = config.job();
  const Link& link = config.platform.link;
  const double latency_bytes = to_seconds(link.latency) * std::min(link.bytes_per_s, 1e11);
  const Graph graph = traffic_graph(*config.recording, 1 + latency_bytes / 4);
  const int tries = std::clamp(8192 / job.ranks, 2, 12);
  std::vector<Mapping> candidates;
  for (int attempt = 0; attempt < tries; ++attempt)
    candidates.push_back(divided(graph, job, config.platform.seed * tries + attempt));
  candidates = cheapest_two(graph, job, std::move(candidates));
  candidates.push_back(annealed(graph, job, candidates[0]));
  if (const std::optional<ProcessGrid> grid = find_process_grid(graph))
    std::ranges::move(cheapest_two(graph, job, block_mappings(*grid, job.ranks_per_node)),
                      std::back_inserter(candidates));
  return candidates;
}

}  // namespace

std::vector<Rank> optimized_places(World& world, Config config) {
  std::iota(config.places.begin(), config.places.end(), 0);
  if (config.job().nodes() == 1) return config.places;
  std::vector<Rank> best = config.places;
  Duration least = time_of(world, config);
  for (const Mapping& nodes : candidates_for(config)) {
    config.places = places_on(nodes, config.ranks_per_node);
    if (const Duration time = time_of(world, config); time < least)
      std::tie(best, least) = std::pair{config.places, time};
  }
  return best;
}

}  // namespace gridcube::replay
