#include "replay/traffic_graph.hpp"

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <metis.h>

#include <algorithm>
#include <cmath>

namespace gridcube::replay {
namespace {

class GraphBuilder {
 public:
  explicit GraphBuilder(Rank vertices) : weights_(vertices) {}

  void add(Rank from, Rank to, double weight) {
    if (to < 0 || to >= std::ssize(weights_)) throw damaged_recording();
    if (from == to) return;
    weights_[from][to] += weight;
    weights_[to][from] += weight;
  }

  Graph graph() const {
    Graph graph(weights_.size());
    for (std::size_t from = 0; from < graph.size(); ++from) {
      for (const auto& [to, weight] : weights_[from]) graph[from].push_back({to, weight});
    }
    return graph;
  }

 private:
  std::vector<absl::btree_map<Rank, double>> weights_;
};

// `team` is empty for the world, whose members are not listed.
template <class Visit>
void for_each_block(const Event& collective, std::span<const Event> parts,
                    std::span<const Rank> team, Visit visit) {
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].bytes == 0) continue;
    if (collective.op == Op::neighbours) {
      visit(parts[i].peer, parts[i].bytes);
    } else {
      if (!team.empty() && i >= team.size()) throw damaged_recording();
      visit(team.empty() ? static_cast<Rank>(i) : team[i], parts[i].bytes);
    }
  }
  // An all-to-all among more costs about the same wherever they are.
  constexpr std::size_t largest_team = 128;
  if (collective.op != Op::all_to_all || team.size() > largest_team) return;
  for (const Rank member : team) visit(member, collective.bytes);
}

// Calls `visit(peer, bytes)` for what a rank sends.
template <class Visit>
void for_each_message(const Recording& recording, Rank rank, Visit visit) {
  std::vector<std::vector<Rank>> members(1);
  std::vector<Event> parts;
  recording.for_each_event(rank, [&](const Event& event) {
    if (event.op == Op::part) return parts.push_back(event);
    if (is_send(event.op) || event.op == Op::put || event.op == Op::get)
      visit(event.peer, event.bytes);
    if (event.op == Op::communicator) {
      members.push_back(parts.empty() ? members.at(event.request) : std::vector<Rank>{});
      for (const Event& part : parts) members.back().push_back(part.peer);
    }
    if (is_collective(event.op))
      for_each_block(event, parts, members.at(event.communicator), visit);
    parts.clear();
  });
}

// Some vertices and the edges among them, as METIS takes them.
struct Subgraph {
  Subgraph(const Graph& graph, std::span<const Rank> vertices) {
    absl::flat_hash_map<Rank, idx_t> numbers;
    for (const Rank vertex : vertices) numbers.try_emplace(vertex, numbers.size());
    std::vector<double> exact;
    double total = 0;
    for (const Rank vertex : vertices) {
      for (const Edge& edge : graph[vertex]) {
        const auto number = numbers.find(edge.to);
        if (number == numbers.end()) continue;
        neighbours.push_back(number->second);
        total += exact.emplace_back(edge.weight);
      }
      firsts.push_back(static_cast<idx_t>(neighbours.size()));
    }
    // Their sum must fit in 32 bits.
    for (const double weight : exact)
      weights.push_back(static_cast<idx_t>(1 + 1e8 * weight / total));
  }

  // By how much the cut shrinks if the vertex changes sides.
  std::int64_t gain(const std::vector<idx_t>& sides, idx_t vertex) const {
    std::int64_t gain = 0;
    for (idx_t edge = firsts[vertex]; edge < firsts[vertex + 1]; ++edge)
      gain += sides[neighbours[edge]] != sides[vertex] ? weights[edge] : -weights[edge];
    return gain;
  }

  std::vector<idx_t> firsts{0};
  std::vector<idx_t> neighbours;
  std::vector<idx_t> weights;
};

// METIS comes only near the sizes that it is asked for.
void make_exact(const Subgraph& subgraph, std::vector<idx_t>& sides, std::int64_t count) {
  for (std::int64_t excess = std::ranges::count(sides, 0) - count; excess != 0;
       excess += excess > 0 ? -1 : 1) {
    const idx_t fuller = excess > 0 ? 0 : 1;
    idx_t best = 0;
    std::int64_t best_gain = INT64_MIN;
    for (idx_t vertex = 0; vertex < std::ssize(sides); ++vertex) {
      const std::int64_t gain = sides[vertex] == fuller ? subgraph.gain(sides, vertex) : INT64_MIN;
      if (gain > best_gain) std::tie(best, best_gain) = std::pair{vertex, gain};
    }
    sides[best] = 1 - fuller;
  }
}

}  // namespace

Graph traffic_graph(const Recording& recording, double bytes_per_message) {
  GraphBuilder builder(recording.ranks());
  for (Rank rank = 0; rank < recording.ranks(); ++rank) {
    for_each_message(recording, rank, [&](Rank peer, std::int64_t bytes) {
      builder.add(rank, peer, static_cast<double>(bytes) + bytes_per_message);
    });
  }
  return builder.graph();
}

Graph contract(const Graph& graph, std::span<const Rank> part_of, Rank parts) {
  GraphBuilder builder(parts);
  for (std::size_t from = 0; from < graph.size(); ++from) {
    for (const Edge& edge : graph[from])
      builder.add(part_of[from], part_of[edge.to], edge.weight / 2);
  }
  return builder.graph();
}

void bisect(const Graph& graph, std::span<Rank> vertices, std::size_t count, std::uint64_t seed) {
  Subgraph subgraph(graph, vertices);
  if (subgraph.neighbours.empty()) return;
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_NCUTS] = vertices.size() <= 4096 ? 24 : 4;
  options[METIS_OPTION_SEED] = static_cast<idx_t>(seed % INT32_MAX);
  auto size = static_cast<idx_t>(vertices.size());
  const real_t share = static_cast<real_t>(count) / static_cast<real_t>(size);
  std::array shares{share, 1 - share};
  idx_t constraints = 1;
  idx_t parts = 2;
  idx_t cut = 0;
  std::vector<idx_t> sides(size);
  if (METIS_PartGraphRecursive(&size, &constraints, subgraph.firsts.data(),
                               subgraph.neighbours.data(), nullptr, nullptr,
                               subgraph.weights.data(), &parts, shares.data(), nullptr,
                               options.data(), &cut, sides.data()) != METIS_OK)
    throw run_failed("METIS could not divide {} ranks", size);
  make_exact(subgraph, sides, static_cast<std::int64_t>(count));
  const std::vector before(vertices.begin(), vertices.end());
  std::array<std::size_t, 2> next{0, count};
  for (idx_t vertex = 0; vertex < size; ++vertex)
    vertices[next.at(sides[vertex])++] = before[vertex];
}

}  // namespace gridcube::replay
