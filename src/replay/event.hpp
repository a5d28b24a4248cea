#pragma once

#include <array>
#include <cstdint>

// What the recorder and the replay share. The recorder links nothing of ours, so this is all
// inline.
namespace gridcube::replay {

// The numbers are part of the recording's format.
enum class Op : std::int32_t {
  // Only its CPU time counts: a receive that never matched, a test whose request was waited for
  // later, or the time before MPI_Finalize.
  none = 0,
  send = 1,
  synchronous_send = 2,
  buffered_send = 3,
  receive = 4,
  probe = 5,
  wait = 6,
  // Defines `communicator`, with its identity in `bytes`. Its members came before it, as parts.
  communicator = 7,
  // A member, or with `bytes` what the next collective sends to that member. Before alltoallv,
  // `request` is the bytes received from that member.
  part = 8,
  barrier = 9,
  broadcast = 10,
  reduce = 11,
  allreduce = 12,
  gather = 13,
  gatherv = 14,
  scatter = 15,
  scatterv = 16,
  allgather = 17,
  all_to_all = 18,
  reduce_scatter = 19,
  scan = 20,
  // The rest are new in version 2 of the format.
  // Like `wait`, but a test found the request complete, and the program never waited for it.
  test = 21,
  // This and reduce_scatter have the mean block in `bytes`, rounded up.
  allgatherv = 22,
  // Also Alltoallw. Its parts came before it. In version 1 it is all_to_all with parts.
  alltoallv = 23,
  reduce_scatter_block = 24,
};

struct Event {
  Op op = Op::none;
  // The rank's own number for it. 0 is the world.
  std::int32_t communicator = 0;
  // A world rank; for a collective, the root's rank in the communicator.
  std::int32_t peer = 0;
  // For a collective, the size of its datatype in bytes; 0 if it has none, and in version 1. Only a
  // reduction's ranks all give one type, so the others hold the size of the basic type within it.
  std::int32_t tag = 0;
  // 0 for a call that blocks.
  std::int64_t request = 0;
  std::int64_t bytes = 0;
  // Spent outside MPI since the event before.
  std::int64_t cpu_ns = 0;
};

// Starts a spool file, and is written again by MPI_Finalize.
struct SpoolHeader {
  std::int32_t ranks = 0;
  std::int32_t finalized = 0;
  // The first call that is not modelled, if any.
  std::array<char, 56> unmodelled{};
  // What MPI_Get_library_version gives.
  std::array<char, 256> mpi_library{};
};

// Names the spool file of the process that the recorder is loaded into.
inline constexpr const char* spool_variable = "GRIDCUBE_SPOOL";

}  // namespace gridcube::replay
