#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gridcube::calibration {

// The first eight are those of `gridcube bench`, in its order. In a stream, pairs of ranks send
// windows of messages without waiting for each, as OSU's bandwidth tests do.
enum class Call {
  pingpong,
  sendrecv,
  barrier,
  bcast,
  reduce,
  allreduce,
  allgather,
  alltoall,
  stream,
  two_way_stream,
};
inline constexpr auto call_names = std::to_array<std::string_view>(
    {"pingpong", "sendrecv", "barrier", "bcast", "reduce", "allreduce", "allgather", "alltoall",
     "stream", "two-way stream"});

// One size of one benchmark. Its ranks fill their nodes in order, so a ping-pong between nodes has
// one rank on each, and in a stream rank k sends to rank k + ranks / 2.
struct Point {
  Call call = Call::pingpong;
  std::int32_t ranks = 2;
  // At most `ranks`.
  std::int32_t ranks_per_node = 1;
  // As in the Intel MPI Benchmarks: a rank's block, or the whole vector.
  std::int64_t bytes = 0;

  std::int32_t nodes() const { return (ranks - 1) / ranks_per_node + 1; }
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 of a comparison for a pointer.
  auto operator<=>(const Point&) const = default;
};

struct Measurement {
  Point point;
  // On the wall clock: of one call, half a round trip, or one message of one pair's stream.
  double seconds = 0;
};

struct Measurements {
  // Sorted, with each point once.
  std::vector<Measurement> times;
  // Like `Intel MPI Benchmarks`.
  std::string source;
  // Whole sentences on what was skipped, and on what had to be assumed.
  std::vector<std::string> notes;
};

}  // namespace gridcube::calibration
