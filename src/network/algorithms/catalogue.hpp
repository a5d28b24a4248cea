#pragma once

#include "network/algorithms/steps.hpp"

// Which algorithms each collective has, what they are called, and when they cannot run.
namespace gridcube::network::algorithms {

enum class Algorithm : std::uint8_t {
  linear,
  linear_sync,
  linear_nb,
  scattered,
  pairwise,
  xor_pairwise,
  two_proc,
  ring,
  segmented_ring,
  double_ring,
  neighbor,
  recursive_doubling,
  recursive_halving,
  butterfly,
  rabenseifner,
  bruck,
  dissemination,
  pipeline,
  chain,
  binary,
  split_binary,
  in_order_binary,
  binomial,
  in_order_binomial,
  knomial,
  tree,
  spanning_tree,
  scatter_allgather,
  scatter_allgather_ring,
  // These are made of other collectives, for which the library chooses again.
  reduce_bcast,
  gather_bcast,
  gatherv_bcast,
  reduce_then_scatter,
  reduce_then_scatterv,
  two_level,
};

struct Choice {
  Algorithm algorithm = Algorithm::linear;
  Tuning tuning;
};

struct Entry {
  Collective collective;
  Algorithm algorithm;
  // Open MPI's, where it has one.
  std::string_view name;
  // Null for those made of other collectives.
  Pattern* pattern = nullptr;
};

std::span<const Entry> catalogue();
const Entry& entry_of(Collective collective, Algorithm algorithm);

// The choice itself, or what Open MPI falls back on where that does not suit the call.
Choice runnable(const Call& call, Choice choice);

}  // namespace gridcube::network::algorithms
