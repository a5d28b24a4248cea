#include "replay/recorder/collective.hpp"

using namespace gridcube::replay;

namespace {

// As ranks of the communicator, in the order of a collective's blocks.
struct Neighbourhood {
  std::vector<int> sources;
  std::vector<int> targets;
};

Neighbourhood neighbourhood_in(MPI_Comm comm) {
  int kind = MPI_UNDEFINED;
  int count = 0;
  std::vector<int> both;
  PMPI_Topo_test(comm, &kind);
  if (kind == MPI_CART) {
    PMPI_Cartdim_get(comm, &count);
    both.resize(2 * count);
    for (int axis = 0; axis < count; ++axis)
      PMPI_Cart_shift(comm, axis, 1, &both[2 * axis], &both[2 * axis + 1]);
  } else if (kind == MPI_GRAPH) {
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Graph_neighbors_count(comm, rank, &count);
    both.resize(count);
    if (count > 0) PMPI_Graph_neighbors(comm, rank, count, both.data());
  }
  if (kind != MPI_DIST_GRAPH) return {both, both};
  int in = 0;
  int out = 0;
  int is_weighted = 0;
  PMPI_Dist_graph_neighbors_count(comm, &in, &out, &is_weighted);
  Neighbourhood all{std::vector<int>(in), std::vector<int>(out)};
  std::vector<int> weights(in + out + 1);
  PMPI_Dist_graph_neighbors(comm, in, all.sources.data(), weights.data(), out, all.targets.data(),
                            &weights[in]);
  return all;
}

Operation with_neighbours(const Call& call, MPI_Comm comm, const Blocks& sent) {
  const std::vector<int>& world_ranks = *call->find(comm).world_ranks;
  const auto [sources, targets] = neighbourhood_in(comm);
  Operation all{{Op::neighbours}};
  for (const int source : sources) {
    if (source != MPI_PROC_NULL)
      all.parts.push_back({.op = Op::part, .peer = world_ranks.at(source), .tag = 1});
  }
  for (int block = 0; block < std::ssize(targets); ++block) {
    if (targets[block] == MPI_PROC_NULL) continue;
    all.parts.push_back(
        {.op = Op::part, .peer = world_ranks.at(targets[block]), .bytes = sent.bytes(block)});
  }
  return all;
}

}  // namespace

GRIDCUBE_ALLGATHER(Neighbor_allgather, Ineighbor_allgather,
                   with_neighbours(call, comm, {MPI_Count{sent}, sent_type}))
GRIDCUBE_ALLGATHER(Neighbor_alltoall, Ineighbor_alltoall,
                   with_neighbours(call, comm, {MPI_Count{sent}, sent_type}))
GRIDCUBE_ALLGATHERV(Neighbor_allgatherv, Ineighbor_allgatherv,
                    with_neighbours(call, comm, {MPI_Count{sent}, sent_type}))
GRIDCUBE_ALLTOALLV(Neighbor_alltoallv, Ineighbor_alltoallv, Displacement, MPI_Datatype,
                   with_neighbours(call, comm, {sent, sent_type}))
GRIDCUBE_ALLTOALLV(Neighbor_alltoallw, Ineighbor_alltoallw, MPI_Aint, const MPI_Datatype*,
                   with_neighbours(call, comm, {sent, sent_type}))
