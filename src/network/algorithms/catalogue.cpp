#include "network/algorithms/catalogue.hpp"

#include "network/algorithms/patterns.hpp"

namespace gridcube::network::algorithms {
namespace {

constexpr auto entries = [] {
  using enum Collective;
  using enum Algorithm;
  return std::to_array<Entry>({
      {barrier, linear, "linear", linear_allreduce},
      {barrier, double_ring, "double_ring", double_ring_barrier},
      {barrier, recursive_doubling, "recursive_doubling", doubling_barrier},
      {barrier, bruck, "bruck", dissemination_barrier},
      {barrier, dissemination, "dissemination", dissemination_barrier},
      {barrier, two_proc, "two_proc", doubling_barrier},
      {barrier, tree, "tree", tree_barrier},
      {barrier, spanning_tree, "spanning_tree", spanning_tree_barrier},
      {barrier, two_level, "two_level"},

      {bcast, linear, "basic_linear", linear_bcast},
      {bcast, chain, "chain", chain_bcast},
      {bcast, pipeline, "pipeline", pipeline_bcast},
      {bcast, split_binary, "split_binary_tree", split_binary_bcast},
      {bcast, binary, "binary_tree", binary_bcast},
      {bcast, binomial, "binomial", binomial_bcast},
      {bcast, in_order_binomial, "in_order_binomial", in_order_binomial_bcast},
      {bcast, knomial, "knomial", knomial_bcast},
      {bcast, scatter_allgather, "scatter_allgather", scatter_doubling_bcast},
      {bcast, scatter_allgather_ring, "scatter_allgather_ring", scatter_ring_bcast},
      {bcast, spanning_tree, "spanning_tree", spanning_tree_down},
      {bcast, two_level, "two_level"},

      {reduce, linear, "linear", linear_reduce},
      {reduce, chain, "chain", chain_reduce},
      {reduce, pipeline, "pipeline", pipeline_reduce},
      {reduce, binary, "binary", binary_reduce},
      {reduce, binomial, "binomial", binomial_reduce},
      {reduce, in_order_binary, "in-order_binary", in_order_binary_reduce},
      {reduce, rabenseifner, "rabenseifner", rabenseifner_reduce},
      {reduce, spanning_tree, "spanning_tree", spanning_tree_up},
      {reduce, two_level, "two_level"},

      {allreduce, linear, "basic_linear", linear_allreduce},
      {allreduce, reduce_bcast, "nonoverlapping"},
      {allreduce, recursive_doubling, "recursive_doubling", doubling_allreduce},
      {allreduce, ring, "ring", ring_allreduce},
      {allreduce, segmented_ring, "segmented_ring", ring_allreduce},
      {allreduce, rabenseifner, "rabenseifner", rabenseifner_allreduce},
      {allreduce, two_level, "two_level"},

      {scan, linear, "linear", linear_scan},
      {scan, dissemination, "dissemination", dissemination_scan},

      {gather, linear, "basic_linear", linear_gather},
      {gather, binomial, "binomial", binomial_gather},
      {gather, linear_sync, "linear_sync", synchronised_gather},
      {gather, spanning_tree, "spanning_tree", spanning_tree_up},
      {gather, two_level, "two_level"},

      {gatherv, linear, "basic_linear", linear_gather},
      {gatherv, spanning_tree, "spanning_tree", spanning_tree_up},

      {scatter, linear, "basic_linear", linear_scatter},
      {scatter, binomial, "binomial", binomial_scatter},
      {scatter, linear_nb, "linear_nb", nonblocking_scatter},
      {scatter, spanning_tree, "spanning_tree", spanning_tree_down},
      {scatter, two_level, "two_level"},

      {scatterv, linear, "basic_linear", linear_scatter},
      {scatterv, linear_nb, "linear_nb", nonblocking_scatter},

      {allgather, gather_bcast, "linear"},
      {allgather, bruck, "bruck", bruck_allgather},
      {allgather, recursive_doubling, "recursive_doubling", doubling_allgather},
      {allgather, ring, "ring", ring_allgather},
      {allgather, neighbor, "neighbor", neighbour_allgather},
      {allgather, two_proc, "two_proc", ring_allgather},
      {allgather, two_level, "two_level"},

      {allgatherv, gatherv_bcast, "default"},
      {allgatherv, gather_bcast, "gather_bcast"},
      {allgatherv, bruck, "bruck", bruck_allgather},
      {allgatherv, recursive_doubling, "recursive_doubling", doubling_allgather},
      {allgatherv, ring, "ring", ring_allgather},
      {allgatherv, neighbor, "neighbor", neighbour_allgather},
      {allgatherv, two_proc, "two_proc", ring_allgather},

      {alltoall, linear, "linear", linear_alltoall},
      {alltoall, pairwise, "pairwise", pairwise_alltoall},
      {alltoall, bruck, "modified_bruck", bruck_alltoall},
      {alltoall, linear_sync, "linear_sync", linear_alltoall},
      {alltoall, two_proc, "two_proc", pairwise_alltoall},
      {alltoall, scattered, "scattered", scattered_alltoall},
      {alltoall, xor_pairwise, "xor", xor_alltoall},

      {alltoallv, linear, "basic_linear", linear_alltoall},
      {alltoallv, pairwise, "pairwise", pairwise_alltoall},
      {alltoallv, scattered, "scattered", scattered_alltoall},
      {alltoallv, xor_pairwise, "xor", xor_alltoall},

      {reduce_scatter, reduce_then_scatterv, "non-overlapping"},
      {reduce_scatter, reduce_then_scatter, "reduce_then_scatter"},
      {reduce_scatter, recursive_halving, "recursive_halving", halving_reduce_scatter},
      {reduce_scatter, ring, "ring", ring_reduce_scatter},
      {reduce_scatter, butterfly, "butterfly", butterfly_reduce_scatter},
      {reduce_scatter, pairwise, "pairwise", pairwise_reduce_scatter},

      {reduce_scatter_block, reduce_then_scatter, "basic_linear"},
      {reduce_scatter_block, recursive_doubling, "recursive_doubling", doubling_reduce_scatter},
      {reduce_scatter_block, recursive_halving, "recursive_halving", halving_reduce_scatter},
      {reduce_scatter_block, ring, "ring", ring_reduce_scatter},
      {reduce_scatter_block, butterfly, "butterfly", butterfly_reduce_scatter},
      {reduce_scatter_block, pairwise, "pairwise", pairwise_reduce_scatter},
  });
}();

// By collective and algorithm.
constexpr auto entry_numbers = [] {
  constexpr std::size_t count = static_cast<std::size_t>(Algorithm::two_level) + 1;
  std::array<std::array<std::uint8_t, count>, collective_names.size()> numbers{};
  for (auto& row : numbers) row.fill(entries.size());
  for (std::uint8_t number = 0; const Entry& entry : entries) {
    numbers[static_cast<int>(entry.collective)][static_cast<int>(entry.algorithm)] = number++;
  }
  return numbers;
}();

Algorithm instead_of_doubling(const Call& call) {
  using enum Collective;
  if (is_power_of_two(call.ranks)) return Algorithm::recursive_doubling;
  if (call.collective == allgather || call.collective == allgatherv) return Algorithm::bruck;
  // It would pass on what it has received apart from its own sums, and `Blocks` has one buffer.
  if (call.collective == reduce_scatter_block && call.carries_data) return Algorithm::butterfly;
  return Algorithm::recursive_doubling;
}

Algorithm instead_of_two_proc(Collective collective) {
  if (collective == Collective::barrier) return Algorithm::recursive_doubling;
  return collective == Collective::alltoall ? Algorithm::pairwise : Algorithm::ring;
}

// The algorithm itself if it suits.
Algorithm fallback(const Call& call, Choice choice) {
  using enum Algorithm;
  const auto unless = [&](bool suits, Algorithm other) { return suits ? choice.algorithm : other; };
  switch (choice.algorithm) {
    case recursive_doubling:
      return instead_of_doubling(call);
    case two_proc:
      return unless(call.ranks == 2, instead_of_two_proc(call.collective));
    case neighbor:
      return unless(call.ranks % 2 == 0, ring);
    case ring:
      return unless(call.collective != Collective::allreduce || call.count >= call.ranks,
                    recursive_doubling);
    case segmented_ring:
      return unless(call.count >= call.ranks * segment_items(call, choice.tuning), ring);
    case rabenseifner:
      return unless(call.count >= power_of_two_in(call.ranks), linear);
    case scatter_allgather:
    case scatter_allgather_ring:
      return unless(call.count >= call.ranks, linear);
    case split_binary:
      return unless(
          call.count > 1 && choice.tuning.segment_bytes <= call.count / 2 * call.item_bytes,
          pipeline);
    // Without data, no rank knows how much its subtree holds.
    case spanning_tree:
      return unless(call.collective != Collective::gatherv || call.carries_data, linear);
    default:
      return choice.algorithm;
  }
}

}  // namespace

std::span<const Entry> catalogue() { return entries; }

const Entry& entry_of(Collective collective, Algorithm algorithm) {
  return entries.at(entry_numbers[static_cast<int>(collective)][static_cast<int>(algorithm)]);
}

Choice runnable(const Call& call, Choice choice) {
  const Algorithm other = fallback(call, choice);
  if (other == choice.algorithm) return choice;
  if (other == Algorithm::ring) choice.tuning.segment_bytes = 0;
  return runnable(call, {other, choice.tuning});
}

}  // namespace gridcube::network::algorithms
