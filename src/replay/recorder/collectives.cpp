#include <algorithm>
#include <numeric>

#include "replay/recorder/collective.hpp"

using namespace gridcube::replay;

namespace {

struct Envelope {
  MPI_Count integers = 0;
  MPI_Count addresses = 0;
  MPI_Count large_counts = 0;
  MPI_Count types = 0;
  int combiner = 0;

  bool is_basic() const {
    return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
           combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER;
  }
};

Envelope envelope_of(MPI_Datatype type) {
  Envelope is;
#if MPI_VERSION >= 4
  PMPI_Type_get_envelope_c(type, &is.integers, &is.addresses, &is.large_counts, &is.types,
                           &is.combiner);
#else
  std::array<int, 3> counts{};
  PMPI_Type_get_envelope(type, counts.data(), &counts[1], &counts[2], &is.combiner);
  is = {counts[0], counts[1], 0, counts[2], is.combiner};
#endif
  return is;
}

// The size of the basic type that `type` is made of, or the greatest common divisor of several. It
// is the same for all the ways in which ranks may describe the same data.
std::int64_t basic_bytes(MPI_Datatype type) {
  const std::int64_t bytes = bytes_in(1, type);
  const Envelope is = envelope_of(type);
  if (bytes == 0 || is.is_basic()) return bytes;
  std::vector<int> integers(is.integers);
  std::vector<MPI_Aint> addresses(is.addresses);
  std::vector<MPI_Count> large_counts(is.large_counts);
  std::vector<MPI_Datatype> types(is.types);
#if MPI_VERSION >= 4
  PMPI_Type_get_contents_c(type, is.integers, is.addresses, is.large_counts, is.types,
                           integers.data(), addresses.data(), large_counts.data(), types.data());
#else
  PMPI_Type_get_contents(type, static_cast<int>(is.integers), static_cast<int>(is.addresses),
                         static_cast<int>(is.types), integers.data(), addresses.data(),
                         types.data());
#endif
  std::int64_t divisor = 0;
  for (std::size_t i = 0; i < types.size(); ++i) {
    const bool is_empty_field = is.combiner == MPI_COMBINER_STRUCT &&
                                (large_counts.empty() ? integers[1 + i] : large_counts[1 + i]) == 0;
    if (!is_empty_field) divisor = std::gcd(divisor, basic_bytes(types[i]));
    if (!envelope_of(types[i]).is_basic()) PMPI_Type_free(&types[i]);
  }
  return divisor;
}

Operation share(Op op, std::int64_t bytes, std::int64_t type_bytes, int root) {
  const auto tag = static_cast<std::int32_t>(std::min<std::int64_t>(type_bytes, INT32_MAX));
  return {{.op = op, .peer = root, .tag = tag, .bytes = bytes}};
}

Operation moved(Op op, std::int64_t bytes, MPI_Datatype type, int root = 0) {
  return share(op, bytes, bytes > 0 ? basic_bytes(type) : 0, root);
}

Operation reduced(Op op, std::int64_t bytes, MPI_Datatype type, int root = 0) {
  return share(op, bytes, bytes_in(1, type), root);
}

// What one rank puts into a collective. Each reads only the arguments that are significant there.
struct Shares {
  explicit Shares(MPI_Comm comm) {
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &size);
  }

  Operation rooted(Op op, int root, MPI_Count root_count, MPI_Datatype root_type, MPI_Count count,
                   MPI_Datatype type) const {
    return rank == root ? moved(op, bytes_in(root_count, root_type), root_type, root)
                        : moved(op, bytes_in(count, type), type, root);
  }

  // Its sizes are in the root's parts, and in the other members' `bytes`.
  Operation scatterv(int root, const Blocks& sent, MPI_Count count, MPI_Datatype type) const {
    if (rank != root) return moved(Op::scatterv, bytes_in(count, type), type, root);
    Operation all = share(Op::scatterv, 0, basic_bytes(sent.type()), root);
    for (int member = 0; member < size; ++member)
      all.parts.push_back({.op = Op::part, .bytes = sent.bytes(member)});
    return all;
  }

  Operation alltoallv(const void* in, const Blocks& sent, const Blocks& got) const {
    Operation all = share(Op::alltoallv, 0, got.has_one_type() ? basic_bytes(got.type()) : 0, 0);
    for (int member = 0; member < size; ++member) {
      all.parts.push_back({.op = Op::part,
                           .request = got.bytes(member),
                           .bytes = (in == MPI_IN_PLACE ? got : sent).bytes(member)});
    }
    return all;
  }

  // Blocks are passed on together, so their mean stands for them.
  template <class Count>
  std::int64_t mean_bytes(const Count* counts, MPI_Datatype type) const {
    const std::int64_t count = std::accumulate(counts, counts + size, std::int64_t{});
    return (count * bytes_in(1, type) + size - 1) / size;
  }

  int rank = 0;
  int size = 0;
};

}  // namespace

#define GRIDCUBE_REDUCTION(name, immediate_name, as)                                            \
  GRIDCUBE_COLLECTIVE(name, immediate_name, reduced(as, bytes_in(count, type), type),           \
                      (in, out, count, type, op, comm), const void* in, void* out, Count count, \
                      MPI_Datatype type, MPI_Op op, MPI_Comm comm)

GRIDCUBE_FORMS(GRIDCUBE_WRAP, GRIDCUBE_WRAP_INIT, Barrier, Ibarrier, share(Op::barrier, 0, 0, 0),
               (comm), MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Bcast, Ibcast, moved(Op::broadcast, bytes_in(count, type), type, root),
                    (data, count, type, root, comm), void* data, Count count, MPI_Datatype type,
                    int root, MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Reduce, Ireduce, reduced(Op::reduce, bytes_in(count, type), type, root),
                    (in, out, count, type, op, root, comm), const void* in, void* out, Count count,
                    MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm)
GRIDCUBE_REDUCTION(Allreduce, Iallreduce, Op::allreduce)
GRIDCUBE_REDUCTION(Scan, Iscan, Op::scan)
GRIDCUBE_REDUCTION(Exscan, Iexscan, Op::scan)
GRIDCUBE_REDUCTION(Reduce_scatter_block, Ireduce_scatter_block, Op::reduce_scatter_block)
GRIDCUBE_COLLECTIVE(Reduce_scatter, Ireduce_scatter,
                    reduced(Op::reduce_scatter, Shares(comm).mean_bytes(counts, type), type),
                    (in, out, counts, type, op, comm), const void* in, void* out,
                    const Count* counts, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Gather, Igather,
                    Shares(comm).rooted(Op::gather, root, got, got_type, sent, sent_type),
                    (in, sent, sent_type, out, got, got_type, root, comm), const void* in,
                    Count sent, MPI_Datatype sent_type, void* out, Count got, MPI_Datatype got_type,
                    int root, MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Scatter, Iscatter,
                    Shares(comm).rooted(Op::scatter, root, sent, sent_type, got, got_type),
                    (in, sent, sent_type, out, got, got_type, root, comm), const void* in,
                    Count sent, MPI_Datatype sent_type, void* out, Count got, MPI_Datatype got_type,
                    int root, MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Gatherv, Igatherv,
                    Shares(comm).rooted(Op::gatherv, root, 0, got_type, sent, sent_type),
                    (in, sent, sent_type, out, got, places, got_type, root, comm), const void* in,
                    Count sent, MPI_Datatype sent_type, void* out, const Count* got,
                    const Displacement* places, MPI_Datatype got_type, int root, MPI_Comm comm)
GRIDCUBE_COLLECTIVE(Scatterv, Iscatterv,
                    Shares(comm).scatterv(root, {sent, sent_type}, got, got_type),
                    (in, sent, places, sent_type, out, got, got_type, root, comm), const void* in,
                    const Count* sent, const Displacement* places, MPI_Datatype sent_type,
                    void* out, Count got, MPI_Datatype got_type, int root, MPI_Comm comm)
GRIDCUBE_ALLGATHER(Allgather, Iallgather, moved(Op::allgather, bytes_in(got, got_type), got_type))
GRIDCUBE_ALLGATHER(Alltoall, Ialltoall, moved(Op::all_to_all, bytes_in(got, got_type), got_type))
GRIDCUBE_ALLGATHERV(Allgatherv, Iallgatherv,
                    moved(Op::allgatherv, Shares(comm).mean_bytes(got, got_type), got_type))
GRIDCUBE_ALLTOALLV(Alltoallv, Ialltoallv, Displacement, MPI_Datatype,
                   Shares(comm).alltoallv(in, {sent, sent_type}, {got, got_type}))
GRIDCUBE_ALLTOALLV(Alltoallw, Ialltoallw, Displacement, const MPI_Datatype*,
                   Shares(comm).alltoallv(in, {sent, sent_type}, {got, got_type}))
