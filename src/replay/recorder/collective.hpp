#pragma once

#include <variant>

#include "replay/recorder/call.hpp"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

// What the wrappers of all collectives share.
namespace gridcube::replay {

// The size of a collective's block for each member or neighbour.
class Blocks {
 public:
  using Counts = std::variant<MPI_Count, const int*, const MPI_Count*>;
  using Types = std::variant<MPI_Datatype, const MPI_Datatype*>;

  Blocks(Counts counts, Types types) : counts_(counts), types_(types) {}

  bool has_one_type() const { return types_.index() == 0; }
  MPI_Datatype type(int block = 0) const {
    return has_one_type() ? std::get<0>(types_) : std::get<1>(types_)[block];
  }
  std::int64_t bytes(int block) const { return bytes_in(count(block), type(block)); }

 private:
  MPI_Count count(int block) const {
    if (counts_.index() == 0) return std::get<0>(counts_);
    return counts_.index() == 1 ? std::get<1>(counts_)[block] : std::get<2>(counts_)[block];
  }

  Counts counts_;
  Types types_;
};

// Ranks may start their persistent collectives in different orders, so each has its own
// communicator.
template <class Real>
int perform_collective(const Call& call, Form form, MPI_Comm comm, Operation operation, Real real,
                       const MPI_Request* request) {
  Communicator& on = call->find(comm);
  operation.event.communicator = form == Form::persistent ? call->copy(on).number : on.number;
  return call.perform(form, std::move(operation), real, request);
}

}  // namespace gridcube::replay

// Open MPI has the persistent forms as an extension before its version 5.
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define GRIDCUBE_WRAP_INIT GRIDCUBE_WRAP
#define GRIDCUBE_COUNTED_INIT GRIDCUBE_COUNTED
#elif defined(OMPI_HAVE_MPI_EXT_PCOLLREQ)
#define GRIDCUBE_WRAP_INIT(name, ...) GRIDCUBE_NARROW(MPIX_##name, __VA_ARGS__)
#define GRIDCUBE_COUNTED_INIT GRIDCUBE_WRAP_INIT
#else
#define GRIDCUBE_WRAP_INIT(...)
#define GRIDCUBE_COUNTED_INIT(...)
#endif

// The blocking, immediate and persistent forms. `arguments` are the names of the parameters.
#define GRIDCUBE_FORMS(WRAP, WRAP_INIT, name, immediate_name, operation, arguments, ...)         \
  WRAP(name, (__VA_ARGS__), arguments,                                                           \
       perform_collective(call, Form::blocking, comm, operation, real, nullptr))                 \
  WRAP(immediate_name, (__VA_ARGS__, MPI_Request * request), (GRIDCUBE_LIST arguments, request), \
       perform_collective(call, Form::immediate, comm, operation, real, request))                \
  WRAP_INIT(name##_init, (__VA_ARGS__, MPI_Info info, MPI_Request * request),                    \
            (GRIDCUBE_LIST arguments, info, request),                                            \
            perform_collective(call, Form::persistent, comm, operation, real, request))

#define GRIDCUBE_COLLECTIVE(...) \
  GRIDCUBE_FORMS(GRIDCUBE_COUNTED, GRIDCUBE_COUNTED_INIT, __VA_ARGS__)

// Calls that have the parameters of these three.
#define GRIDCUBE_ALLGATHER(name, immediate_name, operation)                                        \
  GRIDCUBE_COLLECTIVE(name, immediate_name, operation,                                             \
                      (in, sent, sent_type, out, got, got_type, comm), const void* in, Count sent, \
                      MPI_Datatype sent_type, void* out, Count got, MPI_Datatype got_type,         \
                      MPI_Comm comm)
#define GRIDCUBE_ALLGATHERV(name, immediate_name, operation)                               \
  GRIDCUBE_COLLECTIVE(name, immediate_name, operation,                                     \
                      (in, sent, sent_type, out, got, to, got_type, comm), const void* in, \
                      Count sent, MPI_Datatype sent_type, void* out, const Count* got,     \
                      const Displacement* to, MPI_Datatype got_type, MPI_Comm comm)
#define GRIDCUBE_ALLTOALLV(name, immediate_name, Place, Types, operation)                        \
  GRIDCUBE_COLLECTIVE(name, immediate_name, operation,                                           \
                      (in, sent, from, sent_type, out, got, to, got_type, comm), const void* in, \
                      const Count* sent, const Place* from, Types sent_type, void* out,          \
                      const Count* got, const Place* to, Types got_type, MPI_Comm comm)
