// Two edges at a vertex lie along different axes exactly if they are two sides of a square. That
// gives the axes through one corner, and completing squares gives the rest.
#include "replay/process_grid.hpp"

#include <algorithm>
#include <set>

namespace gridcube::replay {
namespace {

constexpr Rank nobody = -1;
constexpr std::size_t most_neighbours = 8;

class GridFinder {
 public:
  GridFinder(const Graph& graph, double least_weight) : neighbours_(graph.size()) {
    for (std::size_t rank = 0; rank < graph.size(); ++rank) {
      for (const Edge& edge : graph[rank]) {
        if (edge.weight >= least_weight) neighbours_[rank].push_back(edge.to);
      }
    }
  }

  std::optional<ProcessGrid> find() const {
    const auto [corner, inner] =
        std::ranges::minmax_element(neighbours_, {}, &std::vector<Rank>::size);
    if (inner->size() > most_neighbours) return std::nullopt;
    ProcessGrid grid{{}, {static_cast<Rank>(corner - neighbours_.begin())}};
    for (const std::vector<Rank>& axis : axes_through(grid.ranks[0])) {
      if (!extend(grid, axis)) return std::nullopt;
    }
    const bool has_all = grid.ranks.size() == neighbours_.size() &&
                         std::set(grid.ranks.begin(), grid.ranks.end()).size() == grid.ranks.size();
    return has_all ? std::optional(grid) : std::nullopt;
  }

 private:
  // The corner opposite `corner`, in a square that also has `one` and `other`.
  Rank fourth_corner(Rank corner, Rank one, Rank other) const {
    for (const Rank rank : neighbours_[one]) {
      if (rank != corner && std::ranges::binary_search(neighbours_[other], rank)) return rank;
    }
    return nobody;
  }

  std::vector<Rank> line_from(Rank corner, Rank next) const {
    std::vector line{corner};
    while (next != nobody && next != corner && line.size() <= neighbours_.size()) {
      const Rank last = line.back();
      line.push_back(next);
      const auto straight_on = std::ranges::find_if(neighbours_[next], [&](Rank rank) {
        return rank != last && fourth_corner(next, last, rank) == nobody;
      });
      next = straight_on != neighbours_[next].end() ? *straight_on : nobody;
    }
    return line;
  }

  std::vector<std::vector<Rank>> axes_through(Rank corner) const {
    std::vector<std::vector<Rank>> axes;
    std::set<Rank> seen;
    for (const Rank next : neighbours_[corner]) {
      if (seen.contains(next)) continue;
      std::vector line = line_from(corner, next);
      seen.insert(line.back());
      // A ring of four looks like two axes of two.
      const auto half = std::ranges::find(axes, 2, &std::vector<Rank>::size);
      if (line.size() == 2 && half != axes.end()) {
        half->insert(half->end(), {fourth_corner(corner, half->back(), next), next});
      } else {
        axes.push_back(std::move(line));
      }
    }
    return axes;
  }

  // Adds a copy of the grid so far for each further rank on the axis.
  bool extend(ProcessGrid& grid, const std::vector<Rank>& axis) const {
    const std::size_t layer = grid.ranks.size();
    if (layer * axis.size() > neighbours_.size() || std::ranges::count(axis, nobody) > 0)
      return false;
    std::vector<Rank>& ranks = grid.ranks;
    for (std::size_t cell = layer; cell < layer * axis.size(); ++cell) {
      std::size_t stride = 1;
      for (auto side = grid.sides.begin(); side != grid.sides.end() && cell / stride % *side == 0;
           ++side)
        stride *= *side;
      ranks.push_back(cell % layer == 0 ? axis[cell / layer]
                                        : fourth_corner(ranks[cell - layer - stride],
                                                        ranks[cell - layer], ranks[cell - stride]));
      if (ranks.back() == nobody) return false;
    }
    grid.sides.push_back(static_cast<Rank>(axis.size()));
    return true;
  }

  // Each in order.
  std::vector<std::vector<Rank>> neighbours_;
};

}  // namespace

std::optional<ProcessGrid> find_process_grid(const Graph& graph) {
  double heaviest = 0;
  for (const std::vector<Edge>& edges : graph) {
    for (const Edge& edge : edges) heaviest = std::max(heaviest, edge.weight);
  }
  // A halo's edges and corners are much smaller than its faces.
  for (const double share : {0.01, 0.1, 0.3, 0.6}) {
    if (auto grid = GridFinder(graph, share * heaviest).find()) return grid;
  }
  return std::nullopt;
}

}  // namespace gridcube::replay
