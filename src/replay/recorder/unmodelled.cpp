// Calls that communicate in ways that the replay does not model. They still work.
//
// mpi.h is left out, so that one signature can serve for all: every argument of these is an integer
// or a pointer, none has more than 13, and to pass on more than there are does no harm.
#include "replay/recorder/interpose.hpp"

using Word = void*;

#define GRIDCUBE_UNMODELLED(name)                                                             \
  GRIDCUBE_WRAP(name, Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, \
                Word j, Word k, Word l, Word m) {                                             \
    gridcube::replay::note_unmodelled("MPI_" #name);                                          \
    return GRIDCUBE_REAL(name)(a, b, c, d, e, f, g, h, i, j, k, l, m);                        \
  }

GRIDCUBE_UNMODELLED(Put)
GRIDCUBE_UNMODELLED(Get)
GRIDCUBE_UNMODELLED(Accumulate)
GRIDCUBE_UNMODELLED(Get_accumulate)
GRIDCUBE_UNMODELLED(Fetch_and_op)
GRIDCUBE_UNMODELLED(Compare_and_swap)
GRIDCUBE_UNMODELLED(Rput)
GRIDCUBE_UNMODELLED(Rget)
GRIDCUBE_UNMODELLED(Raccumulate)
GRIDCUBE_UNMODELLED(Rget_accumulate)
GRIDCUBE_UNMODELLED(Win_allocate_shared)
GRIDCUBE_UNMODELLED(Win_fence)
GRIDCUBE_UNMODELLED(Win_post)
GRIDCUBE_UNMODELLED(Win_start)
GRIDCUBE_UNMODELLED(Win_lock)
GRIDCUBE_UNMODELLED(Win_lock_all)
GRIDCUBE_UNMODELLED(Neighbor_allgather)
GRIDCUBE_UNMODELLED(Neighbor_allgatherv)
GRIDCUBE_UNMODELLED(Neighbor_alltoall)
GRIDCUBE_UNMODELLED(Neighbor_alltoallv)
GRIDCUBE_UNMODELLED(Neighbor_alltoallw)
GRIDCUBE_UNMODELLED(Ineighbor_allgather)
GRIDCUBE_UNMODELLED(Ineighbor_allgatherv)
GRIDCUBE_UNMODELLED(Ineighbor_alltoall)
GRIDCUBE_UNMODELLED(Ineighbor_alltoallv)
GRIDCUBE_UNMODELLED(Ineighbor_alltoallw)
GRIDCUBE_UNMODELLED(Graph_create)
GRIDCUBE_UNMODELLED(Dist_graph_create)
GRIDCUBE_UNMODELLED(Dist_graph_create_adjacent)
GRIDCUBE_UNMODELLED(Intercomm_create)
GRIDCUBE_UNMODELLED(Comm_spawn)
GRIDCUBE_UNMODELLED(Comm_spawn_multiple)
GRIDCUBE_UNMODELLED(Comm_accept)
GRIDCUBE_UNMODELLED(Comm_connect)
GRIDCUBE_UNMODELLED(Comm_join)
GRIDCUBE_UNMODELLED(File_open)
GRIDCUBE_UNMODELLED(Isendrecv)
GRIDCUBE_UNMODELLED(Isendrecv_replace)
GRIDCUBE_UNMODELLED(Psend_init)
GRIDCUBE_UNMODELLED(Precv_init)
GRIDCUBE_UNMODELLED(Session_init)
GRIDCUBE_UNMODELLED(Barrier_init)
GRIDCUBE_UNMODELLED(Bcast_init)
GRIDCUBE_UNMODELLED(Reduce_init)
GRIDCUBE_UNMODELLED(Allreduce_init)
GRIDCUBE_UNMODELLED(Scan_init)
GRIDCUBE_UNMODELLED(Exscan_init)
GRIDCUBE_UNMODELLED(Reduce_scatter_init)
GRIDCUBE_UNMODELLED(Reduce_scatter_block_init)
GRIDCUBE_UNMODELLED(Gather_init)
GRIDCUBE_UNMODELLED(Gatherv_init)
GRIDCUBE_UNMODELLED(Scatter_init)
GRIDCUBE_UNMODELLED(Scatterv_init)
GRIDCUBE_UNMODELLED(Allgather_init)
GRIDCUBE_UNMODELLED(Allgatherv_init)
GRIDCUBE_UNMODELLED(Alltoall_init)
GRIDCUBE_UNMODELLED(Alltoallv_init)
GRIDCUBE_UNMODELLED(Alltoallw_init)
