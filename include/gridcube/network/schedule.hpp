#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

// A collective is a schedule: a pure function from a rank's call and a step's number to what that
// rank sends, receives and combines. It is never listed, since one rank's steps can be as many as
// there are ranks.
namespace gridcube::network {

using Rank = std::int32_t;
inline constexpr Rank nobody = -1;

enum class Collective : std::uint8_t {
  barrier,
  bcast,
  reduce,
  allreduce,
  scan,
  gather,
  gatherv,
  scatter,
  scatterv,
  allgather,
  allgatherv,
  alltoall,
  alltoallv,
  reduce_scatter,
  reduce_scatter_block,
};
inline constexpr auto collective_names = std::to_array<std::string_view>(
    {"barrier", "bcast", "reduce", "allreduce", "scan", "gather", "gatherv", "scatter", "scatterv",
     "allgather", "allgatherv", "alltoall", "alltoallv", "reduce_scatter", "reduce_scatter_block"});

// Which ranks of a communicator share a node.
class Layout;

// One rank's call. Ranks are those of its communicator.
struct CollectiveCall {
  Collective collective = Collective::barrier;
  // The caller moves real data, and measures its messages itself.
  bool carries_data = false;
  Rank rank = 0;
  Rank ranks = 1;
  Rank root = 0;
  // Items in the whole vector of a bcast, reduce, allreduce or scan. For the others, in one rank's
  // block: the mean block of allgatherv and reduce_scatter, and its own in gatherv and scatterv.
  std::int64_t count = 0;
  std::int64_t item_bytes = 1;
  // By rank, for the root of scatterv and for alltoallv. Empty where they are not known: a message
  // then has `count` items, and none is left out for being empty.
  std::span<const std::int64_t> sent_bytes;
  std::span<const std::int64_t> received_bytes;
  // Null if every rank has a node to itself.
  const Layout* layout = nullptr;

  std::int64_t bytes() const { return count * item_bytes; }
};

// A part of a collective's data: `count` blocks from `first` on, going round past the last.
//
// In a bcast, reduce, allreduce or scan a block is an item. In an alltoall block k is the one whose
// destination is k ranks on from its origin, going round. Otherwise block k is rank k's.
struct Blocks {
  std::int64_t first = 0;
  std::int64_t count = 0;
  // Bruck's alltoall: instead, all `count` blocks whose number has this bit. Only these are sent on
  // after they have been received.
  std::int32_t bit = 0;
};

struct Transfer {
  Rank peer = nobody;
  Blocks blocks;
  // Needed of a send only.
  std::int64_t bytes = 0;
};

// The receive is posted, and then the send, which takes the data as it is at that moment. Between
// two ranks, messages meet receives in order.
struct Step {
  Transfer send;
  Transfer receive;
  // What is received is combined with the blocks that are there, and does not replace them.
  bool combines = false;
  // The next step waits for this receive, and until at most that many of all the transfers so far
  // are open. The last step is followed by a wait for all.
  bool awaits_receive = true;
  std::int32_t most_open = 0;
  // Moved within the rank's own memory before the transfers.
  std::int64_t copied_bytes = 0;
};

}  // namespace gridcube::network
