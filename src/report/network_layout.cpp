#include "report/network_layout.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numbers>

#include "gridcube/platform/built_in_topologies.hpp"

namespace gridcube::report {
namespace {

// The first of those that share a bin with it.
NodeId first_in_bin(std::int64_t index, std::int64_t count, std::int64_t bins) {
  return static_cast<NodeId>(count <= bins ? index
                                           : (index * bins / count * count + bins - 1) / bins);
}

Point on_circle(double turn, double radius) {
  return {radius * std::sin(2 * std::numbers::pi * turn),
          radius * std::cos(2 * std::numbers::pi * turn)};
}

NetworkLayout cube_layout(NodeId nodes, NodeId wanted_bits) {
  static constexpr std::array<Point, 6> axes{
      {{2, 0}, {0, 2}, {0.9, 0.7}, {4.2, -0.45}, {0.4, -3.9}, {8.9, 0.9}}};
  std::vector<NodeId> bits;
  for (const bool is_wanted : {true, false}) {
    for (NodeId bit = std::bit_floor<unsigned>(nodes - 1); bit > 0; bit /= 2) {
      if (((wanted_bits & bit) != 0) == is_wanted && bits.size() < axes.size()) bits.push_back(bit);
    }
  }
  std::ranges::sort(bits);
  NodeId mask = 0;
  for (const NodeId bit : bits) mask |= bit;
  NetworkLayout layout{[bits](NodeId node) {
                         Point at;
                         for (std::size_t axis = 0; axis < bits.size(); ++axis) {
                           if ((node & bits[axis]) != 0)
                             at = {at.x + axes.at(axis).x, at.y + axes.at(axis).y};
                         }
                         return at;
                       },
                       [mask](NodeId node) { return node & mask; }};
  for (NodeId corner = mask; corner > 0; corner = (corner - 1) & mask) {
    for (const NodeId bit : bits) {
      if ((corner & bit) != 0 && corner < nodes) layout.links.emplace_back(corner ^ bit, corner);
    }
  }
  return layout;
}

NetworkLayout circle_layout(NodeId nodes, NodeId bins) {
  return {[nodes](NodeId node) { return on_circle(static_cast<double>(node) / nodes, 1); },
          [=](NodeId node) { return first_in_bin(node, nodes, bins); }};
}

class LatticeLayout {
 public:
  explicit LatticeLayout(const Lattice& lattice)
      : sides_(lattice.sides()), wraps_(lattice.wraps()) {
    std::erase(sides_, 1);
    bins_ = sides_.size() < 2 ? 64 : (sides_.size() == 2 ? 16 : 4);
  }

  bool can_be_drawn() const { return sides_.size() <= 3; }

  NetworkLayout layout(NodeId nodes) const {
    NetworkLayout layout{[*this](NodeId node) { return place(node); },
                         [*this](NodeId node) { return stand_in(node); }};
    if (sides_.size() == 1 && wraps_) {
      layout.place = circle_layout(nodes, bins_).place;
    } else {
      layout.way_out = [*this](NodeId from, NodeId to) { return way_out(from, to); };
    }
    for (NodeId node = 0; node < nodes; ++node) {
      if (stand_in(node) != node) continue;
      for (NodeId stride = 1; const NodeId side : sides_) {
        const NodeId at = node / stride % side;
        if (at > 0 || wraps_)
          layout.links.emplace_back(stand_in(node + (at > 0 ? -1 : side - 1) * stride), node);
        stride *= side;
      }
    }
    return layout;
  }

 private:
  static constexpr std::array<Point, 3> axes{{{1, 0}, {0, 1}, {0.23, 0.19}}};

  Point place(NodeId node) const {
    Point at;
    for (std::size_t axis = 0; axis < sides_.size(); node /= sides_[axis++]) {
      const double steps =
          static_cast<double>(node % sides_[axis]) * std::min(sides_[axis], bins_) / sides_[axis];
      at = {at.x + steps * axes.at(axis).x, at.y + steps * axes.at(axis).y};
    }
    return at;
  }

  NodeId stand_in(NodeId node) const {
    NodeId first = 0;
    for (NodeId stride = 1; const NodeId side : sides_) {
      first += first_in_bin(node / stride % side, side, bins_) * stride;
      stride *= side;
    }
    return first;
  }

  std::optional<Point> way_out(NodeId from, NodeId to) const {
    for (std::size_t axis = 0; axis < sides_.size();
         from /= sides_[axis], to /= sides_[axis], ++axis) {
      const NodeId apart = from % sides_[axis] - to % sides_[axis];
      const double outward = apart > 0 ? 0.4 : -0.4;
      if (std::abs(apart) > std::max(sides_[axis] / 2, 1))
        return Point{outward * axes.at(axis).x, outward * axes.at(axis).y};
    }
    return std::nullopt;
  }

  std::vector<NodeId> sides_;
  bool wraps_;
  NodeId bins_ = 1;
};

// The nodes, and then the switches by their distance from them, each in the order of those below.
std::vector<std::vector<NodeId>> layers_of(NodeId nodes, std::span<const Connection> links) {
  std::map<NodeId, double> positions;
  std::vector<std::vector<NodeId>> layers(1);
  for (const auto& [from, to] : links) {
    for (const NodeId end : {from, to}) {
      if (end < nodes && positions.try_emplace(end, end).second) layers[0].push_back(end);
    }
  }
  while (!layers.back().empty()) {
    std::ranges::sort(layers.back(), {}, [&](NodeId vertex) {
      return std::pair{positions[vertex], vertex};
    });
    std::map<NodeId, double> next;
    for (const auto& [from, to] : links) {
      for (const auto& [below, above] : {Connection{from, to}, Connection{to, from}}) {
        if (!positions.contains(below) || positions.contains(above)) continue;
        double& first = next.try_emplace(above, INFINITY).first->second;
        first = std::min(first, positions[below]);
      }
    }
    layers.emplace_back();
    for (const auto& [vertex, position] : next) layers.back().push_back(vertex);
    positions.merge(next);
  }
  layers.pop_back();
  return layers;
}

}  // namespace

NetworkLayout layout_by_links(NodeId nodes, std::span<const Connection> links) {
  const std::vector<std::vector<NodeId>> layers = layers_of(nodes, links);
  if (layers.size() < 2) return circle_layout(nodes, 24);
  struct Spot {
    double along;
    double layer;
    NodeId stand_in;
  };
  const auto spots = std::make_shared<std::map<NodeId, Spot>>();
  for (std::size_t layer = 0; layer < layers.size(); ++layer) {
    const std::int64_t count = std::ssize(layers[layer]);
    for (std::int64_t i = 0; i < count; ++i)
      (*spots)[layers[layer][i]] = {(static_cast<double>(i) + 0.5) / static_cast<double>(count),
                                    static_cast<double>(layer),
                                    layers[layer][first_in_bin(i, count, layer == 0 ? 48 : 16)]};
  }
  // In a row, links between the switches of one layer would hide each other.
  const bool is_round = std::ranges::any_of(links, [&](const Connection& link) {
    return (*spots)[link.first].layer == (*spots)[link.second].layer;
  });
  const auto top = static_cast<double>(layers.size() - 1);
  return {[=](NodeId vertex) {
            const Spot& spot = spots->at(vertex);
            return is_round ? on_circle(spot.along, 1 - 0.22 * spot.layer / std::max(top / 3, 1.0))
                            : Point{spot.along, 0.6 * spot.layer / top};
          },
          [spots](NodeId vertex) { return spots->at(vertex).stand_in; }};
}

NetworkLayout layout_of(const Topology& topology, NodeId bits, std::span<const Connection> known) {
  if (dynamic_cast<const Hypercube*>(&topology) != nullptr)
    return cube_layout(topology.nodes(), bits);
  if (const auto* lattice = dynamic_cast<const Lattice*>(&topology);
      lattice != nullptr && LatticeLayout(*lattice).can_be_drawn())
    return LatticeLayout(*lattice).layout(topology.nodes());
  return layout_by_links(topology.nodes(), known);
}

}  // namespace gridcube::report
