#include <algorithm>
#include <numeric>

#include "replay/recorder/recorder.hpp"

namespace {

using namespace gridcube::replay;

bool is_basic(MPI_Datatype type) {
  int unused = 0;
  int combiner = 0;
  PMPI_Type_get_envelope(type, &unused, &unused, &unused, &combiner);
  return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
         combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER;
}

// The size of the basic type that `type` is made of, or the greatest common divisor of several. It
// is the same for all the ways in which ranks may describe the same data.
std::int64_t basic_bytes(MPI_Datatype type) {
  const std::int64_t bytes = bytes_in(1, type);
  if (bytes == 0 || is_basic(type)) return bytes;
  int integer_count = 0;
  int address_count = 0;
  int type_count = 0;
  int combiner = 0;
  PMPI_Type_get_envelope(type, &integer_count, &address_count, &type_count, &combiner);
  std::vector<int> integers(integer_count);
  std::vector<MPI_Aint> addresses(address_count);
  std::vector<MPI_Datatype> types(type_count);
  PMPI_Type_get_contents(type, integer_count, address_count, type_count, integers.data(),
                         addresses.data(), types.data());
  std::int64_t divisor = 0;
  for (int i = 0; i < type_count; ++i) {
    const bool is_empty_field = combiner == MPI_COMBINER_STRUCT && integers[1 + i] == 0;
    if (!is_empty_field) divisor = std::gcd(divisor, basic_bytes(types[i]));
    if (!is_basic(types[i])) PMPI_Type_free(&types[i]);
  }
  return divisor;
}

// What one rank puts into a collective.
struct Share {
  Op op;
  std::int64_t bytes = 0;
  std::int64_t type_bytes = 0;
  int root = 0;
  // For each member, where they differ.
  std::vector<Event> parts;
};

Share moved(Op op, std::int64_t bytes, MPI_Datatype type, int root = 0) {
  return {op, bytes, bytes > 0 ? basic_bytes(type) : 0, root};
}

Share reduced(Op op, std::int64_t bytes, MPI_Datatype type, int root = 0) {
  return {op, bytes, bytes_in(1, type), root};
}

// A count for each member, with one type for all or a type for each.
struct Blocks {
  const int* counts;
  MPI_Datatype type;
  const MPI_Datatype* types = nullptr;

  std::int64_t bytes(int member) const {
    return bytes_in(counts[member], types == nullptr ? type : types[member]);
  }
};

// Each reads only the arguments that are significant on this rank.
struct Shares {
  explicit Shares(MPI_Comm comm) {
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &size);
  }

  Share rooted(Op op, int root, int root_count, MPI_Datatype root_type, int count,
               MPI_Datatype type) const {
    return rank == root ? moved(op, bytes_in(root_count, root_type), root_type, root)
                        : moved(op, bytes_in(count, type), type, root);
  }

  // Its sizes are in the root's parts, and in the other members' `bytes`.
  Share scatterv(int root, Blocks sent, int count, MPI_Datatype type) const {
    if (rank != root) return moved(Op::scatterv, bytes_in(count, type), type, root);
    Share share{Op::scatterv, 0, basic_bytes(sent.type), root};
    for (int member = 0; member < size; ++member)
      share.parts.push_back({.op = Op::part, .bytes = sent.bytes(member)});
    return share;
  }

  Share alltoallv(const void* in, Blocks sent, Blocks received) const {
    if (in == MPI_IN_PLACE) sent = received;
    Share share{Op::alltoallv, 0, received.types == nullptr ? basic_bytes(received.type) : 0};
    for (int member = 0; member < size; ++member) {
      share.parts.push_back(
          {.op = Op::part, .request = received.bytes(member), .bytes = sent.bytes(member)});
    }
    return share;
  }

  // Blocks are passed on together, so their mean stands for them.
  std::int64_t mean_bytes(const int* counts, MPI_Datatype type) const {
    const std::int64_t count = std::accumulate(counts, counts + size, std::int64_t{});
    return (count * bytes_in(1, type) + size - 1) / size;
  }

  int rank = 0;
  int size = 0;
};

void note_collective(const Call& call, MPI_Comm comm, const Share& share,
                     const MPI_Request* request) {
  for (const Event& part : share.parts) call->add(part);
  const auto tag = static_cast<int>(std::min<std::int64_t>(share.type_bytes, INT32_MAX));
  Recorder::Operation operation = call->message(share.op, comm, 0, tag, share.bytes);
  operation.event.peer = share.root;
  if (request == nullptr) {
    call->add(operation.event);
    return;
  }
  call->begin(operation);
  call->remember(request, std::move(operation));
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
  GRIDCUBE_COLLECTIVE(name, nonblocking, reduced(as, bytes_in(count, type), type),            \
                      (in, out, count, type, op, comm), const void* in, void* out, int count, \
                      MPI_Datatype type, MPI_Op op, MPI_Comm comm)

GRIDCUBE_COLLECTIVE(Barrier, Ibarrier, (Share{Op::barrier}), (comm), MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Bcast, Ibcast, moved(Op::broadcast, bytes_in(count, type), type, root),
                    (data, count, type, root, comm), void* data, int count, MPI_Datatype type,
                    int root, MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Reduce, Ireduce, reduced(Op::reduce, bytes_in(count, type), type, root),
                    (in, out, count, type, op, root, comm), const void* in, void* out, int count,
                    MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm)
GRIDCUBE_REDUCTION(Allreduce, Iallreduce, Op::allreduce)
GRIDCUBE_REDUCTION(Scan, Iscan, Op::scan)
GRIDCUBE_REDUCTION(Exscan, Iexscan, Op::scan)
GRIDCUBE_REDUCTION(Reduce_scatter_block, Ireduce_scatter_block, Op::reduce_scatter_block)
GRIDCUBE_COLLECTIVE(Reduce_scatter, Ireduce_scatter,
                    reduced(Op::reduce_scatter, of.mean_bytes(counts, type), type),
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
GRIDCUBE_COLLECTIVE(Scatterv, Iscatterv, of.scatterv(root, {sent, sent_type}, got, got_type),
                    (in, sent, places, sent_type, out, got, got_type, root, comm), const void* in,
                    const int* sent, const int* places, MPI_Datatype sent_type, void* out, int got,
                    MPI_Datatype got_type, int root, MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Allgather, Iallgather, moved(Op::allgather, bytes_in(got, got_type), got_type),
                    (in, sent, sent_type, out, got, got_type, comm), const void* in, int sent,
                    MPI_Datatype sent_type, void* out, int got, MPI_Datatype got_type,
                    MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Allgatherv, Iallgatherv,
                    moved(Op::allgatherv, of.mean_bytes(got, got_type), got_type),
                    (in, sent, sent_type, out, got, places, got_type, comm), const void* in,
                    int sent, MPI_Datatype sent_type, void* out, const int* got, const int* places,
                    MPI_Datatype got_type, MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Alltoall, Ialltoall, moved(Op::all_to_all, bytes_in(got, got_type), got_type),
                    (in, sent, sent_type, out, got, got_type, comm), const void* in, int sent,
                    MPI_Datatype sent_type, void* out, int got, MPI_Datatype got_type,
                    MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Alltoallv, Ialltoallv, of.alltoallv(in, {sent, sent_type}, {got, got_type}),
                    (in, sent, from, sent_type, out, got, to, got_type, comm), const void* in,
                    const int* sent, const int* from, MPI_Datatype sent_type, void* out,
                    const int* got, const int* to, MPI_Datatype got_type, MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Alltoallw, Ialltoallw,
                    of.alltoallv(in, {sent, {}, sent_types}, {got, {}, got_types}),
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
