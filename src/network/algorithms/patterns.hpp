#pragma once

#include "network/algorithms/steps.hpp"

namespace gridcube::network::algorithms {

// linear.cpp: the root deals with every other rank itself.
Pattern linear_bcast, linear_reduce, linear_allreduce;
Pattern linear_gather, synchronised_gather, linear_scatter, nonblocking_scatter;

// trees.cpp
Pattern pipeline_bcast, chain_bcast, binary_bcast, split_binary_bcast;
Pattern binomial_bcast, in_order_binomial_bcast, knomial_bcast;
Pattern pipeline_reduce, chain_reduce, binary_reduce, in_order_binary_reduce, binomial_reduce;
Pattern binomial_gather, binomial_scatter, tree_barrier;
// The hypercube's, towards the root and away from it.
Pattern spanning_tree_up, spanning_tree_down, spanning_tree_barrier;

// rings.cpp
Pattern ring_allreduce, ring_allgather, ring_reduce_scatter, neighbour_allgather;
Pattern double_ring_barrier, linear_scan, scatter_ring_bcast;

// doubling.cpp: partners are twice as far apart in each round.
Pattern doubling_barrier, doubling_allreduce, doubling_allgather, doubling_reduce_scatter;
Pattern scatter_doubling_bcast, dissemination_barrier, dissemination_scan, bruck_allgather;

// halving.cpp: messages are half as long in each round.
Pattern rabenseifner_allreduce, rabenseifner_reduce;
Pattern halving_reduce_scatter, butterfly_reduce_scatter;

// all_pairs.cpp
Pattern linear_alltoall, scattered_alltoall, pairwise_alltoall, xor_alltoall, bruck_alltoall;
Pattern pairwise_reduce_scatter;

// The first half of a scatter-allgather. Gives the pieces, which go by position.
Segments scatter_pieces(const Call& call, Steps& steps);

}  // namespace gridcube::network::algorithms
