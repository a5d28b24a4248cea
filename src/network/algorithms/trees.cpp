#include "network/algorithms/patterns.hpp"
#include "network/algorithms/tree_shapes.hpp"

namespace gridcube::network::algorithms {
namespace {

// Open MPI's defaults.
constexpr Rank chain_count = 4;
constexpr int knomial_radix = 4;

Segments segments_of(const Call& call, Tuning tuning) {
  return {all_blocks(call), segment_items(call, tuning)};
}

Family in_order_binomial_tree(const Call& call) {
  return knomial_tree(own_position(call), call.ranks, 2);
}

Family nearest_first(Family family) {
  std::reverse(family.children.begin(), family.children.begin() + family.child_count);
  return family;
}

// Each segment goes to all children at once, while the next one comes in.
void pass_down(const Call& call, const Family& family, Segments segments, Steps& steps) {
  const Rank parent = rank_at(call, family.parent);
  const std::int64_t count = segments.count();
  if (parent != nobody) {
    steps.repeat(family.child_count == 0 ? count : 1,
                 [&](std::int64_t index) { return receive(parent, segments.range(index)); });
  }
  steps.repeat(count * family.child_count, [&](std::int64_t index) {
    const std::int64_t segment = index / family.child_count;
    const std::int64_t child = index % family.child_count;
    Step step = send(call, rank_at(call, family.children[child]), segments.range(segment),
                     child + 1 == family.child_count ? 0 : any_number);
    if (child == 0 && segment + 1 < count) step.receive = {parent, segments.range(segment + 1)};
    step.awaits_receive = false;
    return step;
  });
}

// Each segment is combined from all children, and goes up while the next one comes in.
void combine_up(const Call& call, const Family& family, Segments segments, Steps& steps) {
  const int each = family.child_count + (family.parent == nobody ? 0 : 1);
  const std::int64_t count = segments.count();
  steps.repeat(count * each, [&](std::int64_t index) {
    const std::int64_t segment = index / each;
    const std::int64_t child = index % each;
    if (child < family.child_count) {
      return combining(receive(rank_at(call, family.children[child]), segments.range(segment)));
    }
    return send(call, rank_at(call, family.parent), segments.range(segment),
                segment + 1 < count ? 1 : 0);
  });
}

// What crosses the edge above a position of the in-order binomial tree.
Blocks subtree_blocks(const Call& call, Rank position) {
  if (works_on_vector(call.collective)) return all_blocks(call);
  return {rank_at(call, position), subtree_size(position, call.ranks)};
}

void binomial_up(const Call& call, std::int32_t most_open, Steps& steps) {
  const Rank position = own_position(call);
  steps.repeat(doublings(subtree_size(position, call.ranks)), [&](std::int64_t round) {
    const Rank child = position + (1 << round);
    Step step = receive(rank_at(call, child), subtree_blocks(call, child));
    step.combines = works_on_vector(call.collective);
    return step;
  });
  if (position == 0) return;
  const Rank parent = rank_at(call, position & (position - 1));
  steps.add(send(call, parent, subtree_blocks(call, position), most_open));
}

// `blocks_under` gives what a position's subtree needs, or nothing if it is to be left out.
template <class BlocksUnder>
void binomial_down(const Call& call, std::int32_t most_open, Steps& steps,
                   BlocksUnder blocks_under) {
  const Rank position = own_position(call);
  const std::optional<Blocks> own = blocks_under(position);
  if (position > 0 && own) {
    steps.add(
        {.receive = {rank_at(call, position & (position - 1)), *own}, .most_open = most_open});
  }
  // The largest subtree first, since it has the furthest to go.
  const int children = doublings(subtree_size(position, call.ranks));
  steps.repeat(children, [&](std::int64_t index) {
    const Rank child = position + (1 << (children - 1 - index));
    const std::optional<Blocks> theirs = blocks_under(child);
    return theirs ? send(call, rank_at(call, child), *theirs, most_open) : Step{};
  });
}

void binomial_down(const Call& call, std::int32_t most_open, Steps& steps) {
  binomial_down(call, most_open, steps, [&](Rank top) { return subtree_blocks(call, top); });
}

// For a tree whose top is not the call's root.
void relay(const Call& call, Rank from, Rank to, Steps& steps) {
  if (from == to) return;
  if (call.rank == from) steps.add(send(call, to, all_blocks(call), any_number));
  if (call.rank == to) steps.add({.receive = {from, all_blocks(call)}, .most_open = any_number});
}

Call rooted_at_zero(Call call) {
  call.root = 0;
  return call;
}

}  // namespace

void pipeline_bcast(const Call& call, Tuning tuning, Steps& steps) {
  pass_down(call, chains(own_position(call), call.ranks, 1), segments_of(call, tuning), steps);
}

void chain_bcast(const Call& call, Tuning tuning, Steps& steps) {
  const Family family = chains(own_position(call), call.ranks, chain_count);
  pass_down(call, family, segments_of(call, tuning), steps);
}

void binary_bcast(const Call& call, Tuning tuning, Steps& steps) {
  pass_down(call, binary_tree(own_position(call), call.ranks), segments_of(call, tuning), steps);
}

void binomial_bcast(const Call& call, Tuning tuning, Steps& steps) {
  pass_down(call, binomial_tree(own_position(call), call.ranks), segments_of(call, tuning), steps);
}

void in_order_binomial_bcast(const Call& call, Tuning tuning, Steps& steps) {
  pass_down(call, in_order_binomial_tree(call), segments_of(call, tuning), steps);
}

void knomial_bcast(const Call& call, Tuning tuning, Steps& steps) {
  const Family family = knomial_tree(own_position(call), call.ranks, knomial_radix);
  pass_down(call, family, segments_of(call, tuning), steps);
}

// Half of the vector goes down each side of a binary tree, and then the sides swap in pairs.
void split_binary_bcast(const Call& call, Tuning tuning, Steps& steps) {
  const auto half = [&](std::int64_t side) -> Segments {
    const Blocks blocks = even_part(all_blocks(call), 2, side);
    if (tuning.segment_bytes == 0) return {blocks, blocks.count};
    return {blocks, std::max<std::int64_t>(1, tuning.segment_bytes / call.item_bytes)};
  };
  const Rank position = own_position(call);
  const Family family = binary_tree(position, call.ranks);
  if (position == 0) {
    const int sides = family.child_count;
    steps.repeat(half(0).count() + (sides == 2 ? half(1).count() : 0), [&](std::int64_t index) {
      const std::int64_t side = index % sides;
      return send(call, rank_at(call, family.children[side]), half(side).range(index / sides));
    });
    // It stands in for the last rank's missing partner.
    if (call.ranks % 2 == 0) steps.add(send(call, rank_at(call, call.ranks - 1), half(1).whole));
    return;
  }
  const int side = (position + 1) % 2;
  pass_down(call, family, half(side), steps);
  const Rank partner = rank_at(call, wrap(side == 0 ? position + 1 : position - 1, call.ranks));
  steps.add(exchange(call, partner == call.root ? nobody : partner, half(side).whole, partner,
                     half(1 - side).whole));
}

Segments scatter_pieces(const Call& call, Steps& steps) {
  const Segments pieces{all_blocks(call), (call.count + call.ranks - 1) / call.ranks};
  binomial_down(call, 0, steps, [&](Rank top) -> std::optional<Blocks> {
    const Blocks blocks = pieces.range(top, subtree_size(top, call.ranks));
    // With data, a rank learns the vector's length from its first message.
    if (blocks.count == 0 && !call.carries_data) return std::nullopt;
    return blocks;
  });
  return pieces;
}

void pipeline_reduce(const Call& call, Tuning tuning, Steps& steps) {
  combine_up(call, chains(own_position(call), call.ranks, 1), segments_of(call, tuning), steps);
}

void chain_reduce(const Call& call, Tuning tuning, Steps& steps) {
  const Family family = chains(own_position(call), call.ranks, chain_count);
  combine_up(call, family, segments_of(call, tuning), steps);
}

void binary_reduce(const Call& call, Tuning tuning, Steps& steps) {
  combine_up(call, binary_tree(own_position(call), call.ranks), segments_of(call, tuning), steps);
}

void binomial_reduce(const Call& call, Tuning tuning, Steps& steps) {
  combine_up(call, nearest_first(in_order_binomial_tree(call)), segments_of(call, tuning), steps);
}

void in_order_binary_reduce(const Call& call, Tuning tuning, Steps& steps) {
  const Family family = in_order_binary_tree(call.rank, call.ranks);
  combine_up(rooted_at_zero(call), family, segments_of(call, tuning), steps);
  relay(call, call.ranks - 1, call.root, steps);
}

void binomial_gather(const Call& call, Tuning /*tuning*/, Steps& steps) {
  binomial_up(call, 0, steps);
}

void binomial_scatter(const Call& call, Tuning /*tuning*/, Steps& steps) {
  binomial_down(call, 0, steps);
}

void tree_barrier(const Call& call, Tuning /*tuning*/, Steps& steps) {
  binomial_up(call, 0, steps);
  binomial_down(call, 0, steps);
}

// It grows from rank 0 whatever the root, so that each edge is one link of the cube.
void spanning_tree_up(const Call& call, Tuning /*tuning*/, Steps& steps) {
  binomial_up(rooted_at_zero(call), any_number, steps);
  relay(call, 0, call.root, steps);
}

void spanning_tree_down(const Call& call, Tuning /*tuning*/, Steps& steps) {
  relay(call, call.root, 0, steps);
  binomial_down(rooted_at_zero(call), any_number, steps);
}

void spanning_tree_barrier(const Call& call, Tuning tuning, Steps& steps) {
  spanning_tree_up(call, tuning, steps);
  spanning_tree_down(call, tuning, steps);
}

}  // namespace gridcube::network::algorithms
