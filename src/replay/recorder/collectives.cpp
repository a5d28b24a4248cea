#include <numeric>

#include "replay/recorder/recorder.hpp"

namespace {

using namespace gridcube::replay;

// What one rank puts into a collective.
struct Share {
  Op op;
  std::int64_t bytes = 0;
  int root = 0;
  // For each member, where they differ.
  std::vector<std::int64_t> parts;
};

// Each reads only the arguments that are significant on this rank.
struct Shares {
  explicit Shares(MPI_Comm comm) {
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &size);
  }

  Share each(Op op, const int* counts, MPI_Datatype type, const MPI_Datatype* types = nullptr,
             int root = 0) const {
    Share share{op, 0, root};
    for (int member = 0; member < size && (op != Op::scatterv || rank == root); ++member) {
      share.parts.push_back(bytes_in(counts[member], types == nullptr ? type : types[member]));
    }
    return share;
  }

  Share rooted(Op op, int root, int root_count, MPI_Datatype root_type, int count,
               MPI_Datatype type) const {
    return {op, rank == root ? bytes_in(root_count, root_type) : bytes_in(count, type), root};
  }

  // By the mean block, since blocks are passed on together.
  Share averaged(Op op, const int* counts, MPI_Datatype type) const {
    return {op, std::accumulate(counts, counts + size, std::int64_t{}) * bytes_in(1, type) / size};
  }

  int rank = 0;
  int size = 0;
};

void note_collective(const Call& call, MPI_Comm comm, const Share& share,
                     const MPI_Request* request) {
  for (const std::int64_t bytes : share.parts) call->add({.op = Op::part, .bytes = bytes});
  Recorder::Operation operation = call->message(share.op, comm, 0, 0, share.bytes);
  operation.event.peer = share.root;
  if (request == nullptr) {
    call->add(operation.event);
    return;
  }
  call->begin(operation);
  call->remember(*request, std::move(operation));
}

}  // namespace

#define GRIDCUBE_LIST(...) __VA_ARGS__

#define GRIDCUBE_FORM(name, share, arguments, request, ...) \
  GRIDCUBE_WRAP(name, __VA_ARGS__) {                        \
    const Call call;                                        \
    const int result = GRIDCUBE_REAL(name) arguments;       \
    if (!call || result != MPI_SUCCESS) return result;      \
    [[maybe_unused]] const Shares of(comm);                 \
    note_collective(call, comm, share, request);            \
    return result;                                          \
  }

// The blocking form and the one that is not. `arguments` are the parameters' names.
#define GRIDCUBE_COLLECTIVE(name, nonblocking, share, arguments, ...)                         \
  GRIDCUBE_FORM(name, share, arguments, nullptr, __VA_ARGS__)                                 \
  GRIDCUBE_FORM(nonblocking, share, (GRIDCUBE_LIST arguments, request), request, __VA_ARGS__, \
                MPI_Request* request)

#define GRIDCUBE_REDUCTION(name, nonblocking, as)                                             \
  GRIDCUBE_COLLECTIVE(name, nonblocking, (Share{as, bytes_in(count, type)}),                  \
                      (in, out, count, type, op, comm), const void* in, void* out, int count, \
                      MPI_Datatype type, MPI_Op op, MPI_Comm comm)

GRIDCUBE_COLLECTIVE(Barrier, Ibarrier, (Share{Op::barrier}), (comm), MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Bcast, Ibcast, (Share{Op::broadcast, bytes_in(count, type), root}),
                    (data, count, type, root, comm), void* data, int count, MPI_Datatype type,
                    int root, MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Reduce, Ireduce, (Share{Op::reduce, bytes_in(count, type), root}),
                    (in, out, count, type, op, root, comm), const void* in, void* out, int count,
                    MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm)
GRIDCUBE_REDUCTION(Allreduce, Iallreduce, Op::allreduce)
GRIDCUBE_REDUCTION(Scan, Iscan, Op::scan)
GRIDCUBE_REDUCTION(Exscan, Iexscan, Op::scan)
GRIDCUBE_REDUCTION(Reduce_scatter_block, Ireduce_scatter_block, Op::reduce_scatter)
GRIDCUBE_COLLECTIVE(Reduce_scatter, Ireduce_scatter, of.averaged(Op::reduce_scatter, counts, type),
                    (in, out, counts, type, op, comm), const void* in, void* out, const int* counts,
                    MPI_Datatype type, MPI_Op op, MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Gather, Igather, of.rooted(Op::gather, root, got, got_type, sent, sent_type),
                    (in, sent, sent_type, out, got, got_type, root, comm), const void* in, int sent,
                    MPI_Datatype sent_type, void* out, int got, MPI_Datatype got_type, int root,
                    MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Scatter, Iscatter, of.rooted(Op::scatter, root, sent, sent_type, got, got_type),
                    (in, sent, sent_type, out, got, got_type, root, comm), const void* in, int sent,
                    MPI_Datatype sent_type, void* out, int got, MPI_Datatype got_type, int root,
                    MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Gatherv, Igatherv, of.rooted(Op::gatherv, root, 0, got_type, sent, sent_type),
                    (in, sent, sent_type, out, got, places, got_type, root, comm), const void* in,
                    int sent, MPI_Datatype sent_type, void* out, const int* got, const int* places,
                    MPI_Datatype got_type, int root, MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Scatterv, Iscatterv, of.each(Op::scatterv, sent, sent_type, nullptr, root),
                    (in, sent, places, sent_type, out, got, got_type, root, comm), const void* in,
                    const int* sent, const int* places, MPI_Datatype sent_type, void* out, int got,
                    MPI_Datatype got_type, int root, MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Allgather, Iallgather, (Share{Op::allgather, bytes_in(got, got_type)}),
                    (in, sent, sent_type, out, got, got_type, comm), const void* in, int sent,
                    MPI_Datatype sent_type, void* out, int got, MPI_Datatype got_type,
                    MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Allgatherv, Iallgatherv, of.averaged(Op::allgather, got, got_type),
                    (in, sent, sent_type, out, got, places, got_type, comm), const void* in,
                    int sent, MPI_Datatype sent_type, void* out, const int* got, const int* places,
                    MPI_Datatype got_type, MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Alltoall, Ialltoall, (Share{Op::all_to_all, bytes_in(got, got_type)}),
                    (in, sent, sent_type, out, got, got_type, comm), const void* in, int sent,
                    MPI_Datatype sent_type, void* out, int got, MPI_Datatype got_type,
                    MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Alltoallv, Ialltoallv,
                    in == MPI_IN_PLACE ? of.each(Op::all_to_all, got, got_type)
                                       : of.each(Op::all_to_all, sent, sent_type),
                    (in, sent, from, sent_type, out, got, to, got_type, comm), const void* in,
                    const int* sent, const int* from, MPI_Datatype sent_type, void* out,
                    const int* got, const int* to, MPI_Datatype got_type, MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Alltoallw, Ialltoallw,
                    in == MPI_IN_PLACE ? of.each(Op::all_to_all, got, {}, got_types)
                                       : of.each(Op::all_to_all, sent, {}, sent_types),
                    (in, sent, from, sent_types, out, got, to, got_types, comm), const void* in,
                    const int* sent, const int* from, const MPI_Datatype* sent_types, void* out,
                    const int* got, const int* to, const MPI_Datatype* got_types, MPI_Comm comm)

// Making a communicator takes its parent's members about as long as a barrier.
#define GRIDCUBE_DERIVE(name, arguments, ...)                              \
  GRIDCUBE_WRAP(name, MPI_Comm comm, __VA_ARGS__) {                        \
    const Call call;                                                       \
    const int result = GRIDCUBE_REAL(name)(comm, GRIDCUBE_LIST arguments); \
    if (!call || result != MPI_SUCCESS) return result;                     \
    note_collective(call, comm, {Op::barrier}, nullptr);                   \
    call->derive(comm, *made, *made, true);                                \
    return result;                                                         \
  }

GRIDCUBE_DERIVE(Comm_dup, (made), MPI_Comm* made)
GRIDCUBE_DERIVE(Comm_dup_with_info, (info, made), MPI_Info info, MPI_Comm* made)
GRIDCUBE_DERIVE(Comm_split, (color, key, made), int color, int key, MPI_Comm* made)
GRIDCUBE_DERIVE(Comm_split_type, (kind, key, info, made), int kind, int key, MPI_Info info,
                MPI_Comm* made)
GRIDCUBE_DERIVE(Comm_create, (group, made), MPI_Group group, MPI_Comm* made)
GRIDCUBE_DERIVE(Cart_create, (count, sides, wraps, reorder, made), int count, const int* sides,
                const int* wraps, int reorder, MPI_Comm* made)
GRIDCUBE_DERIVE(Cart_sub, (kept, made), const int* kept, MPI_Comm* made)

GRIDCUBE_WRAP(Comm_idup, MPI_Comm comm, MPI_Comm* made, MPI_Request* request) {
  const Call call;
  const int result = GRIDCUBE_REAL(Comm_idup)(comm, made, request);
  if (!call || result != MPI_SUCCESS) return result;
  note_collective(call, comm, {Op::barrier}, request);
  call->derive(comm, *made, comm, true);
  return result;
}

GRIDCUBE_WRAP(Comm_create_group, MPI_Comm comm, MPI_Group group, int tag, MPI_Comm* made) {
  const Call call;
  const int result = GRIDCUBE_REAL(Comm_create_group)(comm, group, tag, made);
  if (!call || result != MPI_SUCCESS || *made == MPI_COMM_NULL) return result;
  call->derive(comm, *made, *made, false);
  note_collective(call, *made, {Op::barrier}, nullptr);
  return result;
}

GRIDCUBE_WRAP(Comm_free, MPI_Comm* comm) {
  const Call call;
  if (call) call->forget(*comm);
  return GRIDCUBE_REAL(Comm_free)(comm);
}
