#pragma once

#include <cstdint>

// The recorder links nothing of ours, so this is all inline.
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
  // Defines `communicator`, with its identity in `bytes`. Its members came before it, as parts, or
  // else are those of the communicator whose number is in `request`.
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
  // These four are new in version 2 of the format.
  // Like `wait`, but a test found the request complete, and the program never waited for it.
  test = 21,
  // This and reduce_scatter have the mean block in `bytes`, rounded up.
  allgatherv = 22,
  // Also Alltoallw. Its parts came before it. In version 1 it is all_to_all with parts.
  alltoallv = 23,
  reduce_scatter_block = 24,
  // The rest are new in version 3.
  // `cpu_ns` passed in another way than by computing, which `tag` gives as an `Idle`.
  idle = 25,
  // MPI_Pcontrol. `tag` is 1 where a region begins, and 0 where it ends.
  mark = 26,
  // One-sided, on the window's own communicator. They end at its next flush.
  put = 27,
  get = 28,
  // Waits for a window's transfers, or on the world for the buffered sends.
  flush = 29,
  // A neighbourhood collective. Each of its parts is a message to `peer`, or from it if `tag` is 1.
  neighbours = 30,
};

enum class Idle : std::int32_t {
  // These three are replayed as the time that they took. Waiting for a child process is sleeping.
  sleep = 0,
  file = 1,
  // In an MPI call of which a trace does not say what it sent.
  untraced_call = 2,
  // Waiting for the rank's other threads, which would not have been needed with a core for each.
  crowded_threads = 3,
  // A loop that only polled until something came. The replay waits for that instead.
  polling = 4,
};
inline constexpr int idle_kinds = 5;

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
  // Among the recording's call sites, from 1.
  std::int32_t site = 0;
  // By how much `cpu_ns` exceeds what this step of the program has lately taken.
  std::int32_t excess_ns = 0;
  // It is of the same MPI call as the event before.
  bool continues_call = false;
};

inline Event idle_event(Idle kind, std::int64_t length_ns) {
  return {.op = Op::idle, .tag = static_cast<std::int32_t>(kind), .cpu_ns = length_ns};
}

inline bool is_send(Op op) { return op >= Op::send && op <= Op::buffered_send; }

inline bool is_collective(Op op) {
  return (op >= Op::barrier && op <= Op::reduce_scatter_block && op != Op::test) ||
         op == Op::neighbours;
}

inline bool is_completion(Op op) { return op == Op::wait || op == Op::test; }

// What the time before the event adds to a replay at the recorded speed.
inline std::int64_t replayed_ns(const Event& event) {
  return event.op == Op::idle && Idle{event.tag} > Idle::untraced_call ? 0 : event.cpu_ns;
}

}  // namespace gridcube::replay
