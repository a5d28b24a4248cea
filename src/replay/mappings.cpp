#include "replay/mappings.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "gridcube/core/random.hpp"

namespace gridcube::replay {
namespace {

class Divider {
 public:
  Divider(const Graph& graph, const network::Job& job, std::uint64_t seed)
      : graph_(graph), job_(job), seed_(seed), order_(job.ranks) {
    std::iota(order_.begin(), order_.end(), 0);
    NodeId node = 0;
    for (const std::vector<std::int32_t>& cluster : job.topology.groups()) {
      for (const std::int32_t network : cluster) ends_[1].push_back(node += network);
      ends_[0].push_back(node);
    }
    ends_[2].resize(job.nodes());
    std::iota(ends_[2].begin(), ends_[2].end(), 1);
    divide(0, job.nodes());
  }

  Mapping nodes() const {
    Mapping nodes(order_.size());
    for (Rank place = 0; place < job_.ranks; ++place)
      nodes[order_[place]] = place / job_.ranks_per_node;
    return nodes;
  }

 private:
  // A grid of 27 blocks has a flat cut at a third, and none at a half.
  std::ptrdiff_t parts_before_cut(std::ptrdiff_t parts) const {
    constexpr std::array<std::array<int, 4>, 2> orders{{{2, 3, 5, 7}, {7, 5, 3, 2}}};
    for (const int prime : orders.at(seed_ % 2)) {
      if (parts % prime == 0) return parts / prime * (prime / 2);
    }
    return parts / 2;
  }

  void divide(NodeId first, NodeId end) {
    for (const std::vector<NodeId>& ends : ends_) {
      const auto inner = std::ranges::upper_bound(ends, first);
      const std::ptrdiff_t parts = std::ranges::lower_bound(ends, end) - inner + 1;
      if (parts < 2) continue;
      const NodeId middle = inner[parts_before_cut(parts) - 1];
      const Rank each = job_.ranks_per_node;
      bisect(graph_,
             std::span(order_).first(std::min(end * each, job_.ranks)).subspan(first * each),
             (middle - first) * each, mix(first, seed_ + end));
      divide(first, middle);
      return divide(middle, end);
    }
  }

  const Graph& graph_;
  const network::Job& job_;
  std::uint64_t seed_;
  std::vector<Rank> order_;
  // By level, the node after each of its parts.
  std::array<std::vector<NodeId>, 3> ends_;
};

class Annealer {
 public:
  static constexpr NodeId most_nodes = 2048;

  explicit Annealer(const network::Job& job)
      : count_(job.nodes()), full_(job.ranks / job.ranks_per_node), hops_(count_ * count_) {
    for (NodeId from = 0; from < count_; ++from) {
      for (NodeId to = 0; to < from; ++to)
        hops_[from * count_ + to] = hops_[to * count_ + from] =
            static_cast<float>(job.topology.route(from, to).size() - 1);
    }
  }

  Mapping improved(const Graph& graph, Mapping nodes, std::uint64_t seed) const {
    const Graph groups = contract(graph, nodes, count_);
    Mapping place(count_);
    std::iota(place.begin(), place.end(), 0);
    const auto length_at = [&](NodeId group, NodeId but) {
      double length = 0;
      for (const Edge& edge : groups[group])
        length += edge.to != but ? edge.weight * hops_[place[group] * count_ + place[edge.to]] : 0;
      return length;
    };
    double weight = 0;
    std::int64_t edges = 0;
    for (const std::vector<Edge>& own : groups) {
      for (const Edge& edge : own) weight += edge.weight;
      edges += std::ssize(own);
    }
    if (edges == 0) return nodes;
    // It starts where a group is held as loosely as a liquid's molecule, and freezes.
    const double hottest = 0.7 * weight / count_;
    const std::int64_t moves =
        std::min<std::int64_t>(100LL * count_ * count_, 60'000'000LL * count_ / edges);
    Random random(seed, Stream::homes);
    for (std::int64_t move = 0; move < moves; ++move) {
      const std::uint64_t bits = random();
      const auto one = static_cast<NodeId>((bits & 0xFFFFF) * full_ >> 20);
      const auto other = static_cast<NodeId>((bits >> 20 & 0xFFFFF) * full_ >> 20);
      const double before = length_at(one, other) + length_at(other, one);
      std::swap(place[one], place[other]);
      const double rise = length_at(one, other) + length_at(other, one) - before;
      const double left = 1 - static_cast<double>(move) / static_cast<double>(moves);
      const double chance = static_cast<double>((bits >> 40) + 1) / (1 << 24);
      if (rise > 0 && rise > -hottest * left * std::log(chance))
        std::swap(place[one], place[other]);
    }
    for (NodeId& node : nodes) node = place[node];
    return nodes;
  }

 private:
  NodeId count_;
  // The last node stays, if it is not full.
  NodeId full_;
  std::vector<float> hops_;
};

// Each side of a block divides the grid's, and they hold `ranks`.
std::vector<std::vector<Rank>> block_shapes(std::span<const Rank> sides, Rank ranks) {
  if (sides.empty()) return std::vector<std::vector<Rank>>(ranks == 1 ? 1 : 0);
  std::vector<std::vector<Rank>> shapes;
  for (Rank side = 1; side <= std::min(sides.back(), ranks); ++side) {
    if (sides.back() % side != 0 || ranks % side != 0) continue;
    for (std::vector<Rank>& shape : block_shapes(sides.first(sides.size() - 1), ranks / side))
      shapes.emplace_back(std::move(shape)).push_back(side);
  }
  return shapes;
}

// In Gray code, neighbouring blocks are neighbours in a hypercube.
Mapping blocks_in_order(const ProcessGrid& grid, std::span<const Rank> shape,
                        std::span<const std::size_t> axes, bool is_gray) {
  Mapping mapping(grid.ranks.size());
  std::vector<Rank> at(shape.size());
  for (Rank cell = 0; cell < std::ssize(grid.ranks); ++cell) {
    for (Rank rest = cell, axis = 0; axis < std::ssize(shape); rest /= grid.sides[axis++])
      at[axis] = rest % grid.sides[axis] / shape[axis];
    NodeId& node = mapping[grid.ranks[cell]];
    for (const std::size_t axis : axes) {
      const Rank blocks = grid.sides[axis] / shape[axis];
      node =
          node * blocks +
          (is_gray && std::has_single_bit<unsigned>(blocks) ? at[axis] ^ at[axis] >> 1 : at[axis]);
    }
  }
  return mapping;
}

}  // namespace

Mapping divided(const Graph& graph, const network::Job& job, std::uint64_t seed) {
  return Divider(graph, job, seed).nodes();
}

Mapping annealed(const Graph& graph, const network::Job& job, Mapping mapping) {
  if (job.nodes() > Annealer::most_nodes) return mapping;
  return Annealer(job).improved(graph, std::move(mapping), job.platform.seed);
}

std::vector<Mapping> block_mappings(const ProcessGrid& grid, std::int32_t ranks_per_node) {
  std::vector<std::vector<Rank>> shapes = block_shapes(grid.sides, ranks_per_node);
  std::ranges::stable_sort(shapes, {}, [&](const std::vector<Rank>& shape) {
    double surface = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      surface += shape[axis] < grid.sides[axis] ? 1.0 / shape[axis] : 0;
    return surface;
  });
  shapes.resize(std::min<std::size_t>(shapes.size(), 6));
  std::vector<Mapping> mappings;
  for (const std::vector<Rank>& shape : shapes) {
    std::vector<std::size_t> axes(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    do {
      for (const bool is_gray : {false, true})
        mappings.push_back(blocks_in_order(grid, shape, axes, is_gray));
    } while (std::ranges::next_permutation(axes).found);
  }
  return mappings;
}

}  // namespace gridcube::replay
