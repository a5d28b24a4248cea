#include "replay/collective_steps.hpp"

#include "gridcube/cube/spanning_tree.hpp"

namespace gridcube::replay {
namespace {

struct Planner {
  std::int32_t rank;
  std::int32_t size;
  std::int32_t root;
  std::vector<Step> steps;

  cube::SpanningTree tree() const { return {(rank - root + size) % size, size}; }
  std::int32_t member(std::int32_t position) const { return (position + root) % size; }

  // A message has `fixed` bytes, and `each` more for every member of the subtree.
  void up(std::int64_t fixed, std::int64_t each) {
    for (std::int32_t step = 1; step < tree().size(); step *= 2)
      steps.push_back({false, member(tree().id + step)});
    if (rank != root)
      steps.push_back({true, member(tree().parent()), fixed + each * tree().size()});
  }

  void down(std::int64_t fixed, std::int64_t each) {
    if (rank != root) steps.push_back({false, member(tree().parent())});
    for (std::int32_t step = tree().furthest_child(); step > 0; step /= 2) {
      steps.push_back({true, member(tree().id + step),
                       fixed + each * cube::SpanningTree{tree().id + step, size}.size()});
    }
  }

  // Where sizes differ, only the root and each member know them.
  void direct(bool root_sends, std::int64_t own, std::span<const std::int64_t> parts) {
    if (rank != root) return steps.push_back({!root_sends, root, own});
    for (std::int32_t other = 0; other < size; ++other) {
      if (other != root) steps.push_back({root_sends, other, parts.empty() ? 0 : parts[other]});
    }
  }

  void pairwise(std::int64_t each, std::span<const std::int64_t> parts) {
    for (std::int32_t step = 1; step < cube::pairing_steps(size); ++step) {
      const std::int32_t partner = rank ^ step;
      if (partner < size)
        steps.insert(steps.end(),
                     {{true, partner, parts.empty() ? each : parts[partner]}, {false, partner}});
    }
  }

  void prefix(std::int64_t bytes) {
    for (std::int32_t step = 1; step < size; step *= 2) {
      if (rank + step < size) steps.push_back({true, rank + step, bytes});
      if (rank >= step) steps.push_back({false, rank - step});
    }
  }
};

}  // namespace

std::vector<Step> collective_steps(const Event& call, std::int32_t rank, std::int32_t size,
                                   std::span<const std::int64_t> parts) {
  Planner plan{rank, size, call.peer};
  Op op = call.op;
  if (op == Op::allgatherv) op = Op::allgather;
  if (op == Op::alltoallv) op = Op::all_to_all;
  if (op == Op::reduce_scatter_block) op = Op::reduce_scatter;
  const std::int64_t bytes = call.bytes;
  if (op == Op::barrier || op == Op::reduce || op == Op::allreduce) plan.up(bytes, 0);
  if (op == Op::gather || op == Op::allgather) plan.up(0, bytes);
  if (op == Op::reduce_scatter) plan.up(bytes * size, 0);

  if (op == Op::barrier || op == Op::broadcast || op == Op::allreduce) plan.down(bytes, 0);
  if (op == Op::scatter || op == Op::reduce_scatter) plan.down(0, bytes);
  if (op == Op::allgather) plan.down(bytes * size, 0);

  if (op == Op::gatherv || op == Op::scatterv) plan.direct(op == Op::scatterv, bytes, parts);
  if (op == Op::all_to_all) plan.pairwise(bytes, parts);
  if (op == Op::scan) plan.prefix(bytes);
  return std::move(plan.steps);
}

}  // namespace gridcube::replay
