// Jacobi sweeps over a plate whose edge is held at zero, cut into one block for each node. It
// starts as the plate's slowest mode, which each sweep only shrinks, by a factor known in closed
// form.
#include <cmath>
#include <numbers>
#include <numeric>
#include <unordered_map>

#include "cube/programs/built_in.hpp"
#include "gridcube/cube/kernels.hpp"
#include "gridcube/platform/built_in_topologies.hpp"

namespace gridcube::cube {
namespace {

// One of the plate's two directions.
struct Axis {
  std::int64_t cells = 0;
  NodeId parts = 0;

  std::int64_t first(NodeId part) const { return cells * part / parts; }
  double angle() const { return std::numbers::pi / static_cast<double>(cells + 1); }

  Numbers mode(NodeId part) const {
    Numbers heights;
    for (std::int64_t cell = first(part); cell < first(part + 1); ++cell) {
      heights.push_back(std::sin(angle() * static_cast<double>(cell + 1)));
    }
    return heights;
  }
};

struct Block {
  std::int64_t width = 0;
  std::int64_t height = 0;
  Numbers cells;
  Numbers next;

  std::int64_t pitch() const { return width + 2; }

  void sweep() {
    relax_cells(cells.data(), next.data(), width, height);
    cells.swap(next);
  }
};

// Where a block's cells along one side lie, and the rim beyond them.
struct Side {
  bool has_neighbour;
  NodeId neighbour;
  std::int64_t first;
  std::int64_t step;
  std::int64_t count;
  std::int64_t outward;
};

class Stencil final : public Trial {
 public:
  explicit Stencil(const Problem& problem) : rounds_(problem.rounds) {
    const std::vector<NodeId> parts = lattice_sides(problem.nodes, 2);
    const std::int64_t side =
        std::llround(std::sqrt(problem.size / (problem.weak ? problem.nodes : 1)));
    across_ = {side * (problem.weak ? parts[0] : 1), parts[0]};
    down_ = {side * (problem.weak ? parts[1] : 1), parts[1]};
    if (across_.cells < across_.parts) {
      throw bad_input(
          "a plate of {0} x {0} cells cannot be cut into {1} x {2} blocks.\nUse a larger --size.",
          side, parts[0], parts[1]);
    }
  }

  void prepare(NodeId node) override {
    const Numbers columns = across_.mode(node % across_.parts);
    const Numbers rows = down_.mode(node / across_.parts);
    Block& block = blocks_[node] = {std::ssize(columns), std::ssize(rows)};
    block.cells.resize(block.pitch() * (block.height + 2));
    block.next = block.cells;
    for (std::int64_t y = 0; y < block.height; ++y) {
      for (std::int64_t x = 0; x < block.width; ++x)
        block.cells[(y + 1) * block.pitch() + x + 1] = rows[y] * columns[x];
    }
  }

  Program run(Node& node) override {
    Block& block = blocks_.at(node.id());
    const std::array<Side, 4> sides = sides_of(node.id(), block);
    const auto cells = static_cast<double>(block.width * block.height);
    const Cost sweep{4 * cells, sizeof(double) * cells};
    for (std::int64_t round = 0; round < rounds_; ++round) {
      for (const Side& side : sides) send_edge(node, block, side);
      for (const Side& side : sides) {
        if (!side.has_neighbour) continue;
        const Packet halo = co_await node.recv(side.neighbour);
        for (std::int64_t at = side.first + side.outward; const double cell : halo.view<double>()) {
          block.cells[std::exchange(at, at + side.step)] = cell;
        }
      }
      co_await node.compute(sweep, &Block::sweep, block);
    }
    // A block's first row is next to a halo, so it shows a wrong exchange soonest.
    const auto first_row = block.cells.begin() + block.pitch() + 1;
    const double sum =
        co_await node.reduce(std::accumulate(first_row, first_row + block.width, 0.0), std::plus{});
    if (node.id() == host) probe_ = sum;
  }

  Value check() override {
    double rows = 0;
    for (NodeId part = 0; part < down_.parts; ++part) rows += down_.mode(part).front();
    const double undamped = rows / std::tan(across_.angle() / 2);
    const double damping =
        std::pow((std::cos(across_.angle()) + std::cos(down_.angle())) / 2, rounds_);
    if (!(std::abs(probe_ / undamped - damping) <= 1e-10)) {
      throw run_failed("the plate shrank to {}, and not to {}.", probe_ / undamped, damping);
    }
    return probe_ / undamped;
  }

 private:
  std::array<Side, 4> sides_of(NodeId node, const Block& block) const {
    const NodeId column = node % across_.parts;
    const NodeId row = node / across_.parts;
    const std::int64_t pitch = block.pitch();
    return {{{column > 0, node - 1, pitch + 1, pitch, block.height, -1},
             {column + 1 < across_.parts, node + 1, pitch + block.width, pitch, block.height, 1},
             {row > 0, node - across_.parts, pitch + 1, 1, block.width, -pitch},
             {row + 1 < down_.parts, node + across_.parts, pitch * block.height + 1, 1, block.width,
              pitch}}};
  }

  void send_edge(Node& node, const Block& block, const Side& side) {
    if (!side.has_neighbour) return;
    edge_.resize(side.count);
    for (std::int64_t i = 0; i < side.count; ++i)
      edge_[i] = block.cells[side.first + i * side.step];
    node.send(side.neighbour, edge_);
  }

  std::int64_t rounds_;
  Axis across_;
  Axis down_;
  std::unordered_map<NodeId, Block> blocks_;
  Numbers edge_;
  double probe_ = 0;
};

}  // namespace

Benchmark stencil_benchmark() {
  Benchmark benchmark = benchmark_of<Stencil>(1 << 22, {&parameter::rounds});
  benchmark.memory_bytes = [](const Problem& problem) {
    return 2.0 * sizeof(double) * static_cast<double>(problem.size);
  };
  return benchmark;
}

}  // namespace gridcube::cube
