#include "network/algorithms/patterns.hpp"
#include "network/layout.hpp"

namespace gridcube::network::algorithms {
namespace {

// How many swaps MPICH starts before it waits for them all.
constexpr std::int32_t scattered_batch = 32;

// A real library posts everything, and up to 1,024 ranks so does this. More keep enough on its way
// to fill a node's link, and never over a few million messages in all.
std::int32_t widest_window(const Call& call) {
  const std::int64_t most = (1 << 21) / call.ranks;
  if (call.ranks <= 1024) return static_cast<std::int32_t>(most);
  constexpr std::int64_t bytes_a_node = 1 << 20;
  const std::int64_t sharing = call.layout != nullptr ? call.ranks / call.layout->node_count() : 1;
  // A swap is a send and a receive.
  const std::int64_t filling =
      2 * bytes_a_node / (sharing * std::max<std::int64_t>(call.bytes(), 1));
  const std::int64_t least = std::max(16, (1 << 19) / call.ranks);
  return static_cast<std::int32_t>(std::max(least, std::min(filling, most)));
}

Step swap_blocks(const Call& call, Tuning tuning, Rank to, Rank from) {
  Step step = exchange(call, to, {wrap(to - call.rank, call.ranks), 1}, from,
                       {wrap(call.rank - from, call.ranks), 1});
  if (call.sent_bytes.empty()) return step;
  step.send.bytes = call.sent_bytes[to];
  if (tuning.skips_empty && !call.received_bytes.empty()) {
    if (call.sent_bytes[to] == 0) step.send = {};
    if (call.received_bytes[from] == 0) step.receive = {};
  }
  return step;
}

// Sends to the ranks 1, 2, 3 and so on ahead, and receives from those as far behind. `most_open`
// takes that distance.
template <class MostOpen>
void shift_blocks(const Call& call, Tuning tuning, Steps& steps, MostOpen most_open) {
  steps.add(copy(call.sent_bytes.empty() ? call.bytes() : call.sent_bytes[call.rank]));
  steps.repeat(call.ranks - 1, [&](std::int64_t index) {
    const std::int64_t distance = index + 1;
    Step step = swap_blocks(call, tuning, wrap(call.rank + distance, call.ranks),
                            wrap(call.rank - distance, call.ranks));
    step.most_open = most_open(distance);
    step.awaits_receive = step.most_open == 0;
    return step;
  });
}

}  // namespace

void pairwise_alltoall(const Call& call, Tuning tuning, Steps& steps) {
  shift_blocks(call, tuning, steps, [](std::int64_t /*distance*/) { return 0; });
}

void linear_alltoall(const Call& call, Tuning tuning, Steps& steps) {
  shift_blocks(call, tuning, steps, [&](std::int64_t /*distance*/) { return widest_window(call); });
}

// A rank's own block is the first of the first batch.
void scattered_alltoall(const Call& call, Tuning tuning, Steps& steps) {
  shift_blocks(call, tuning, steps, [&](std::int64_t distance) {
    if ((distance + 1) % scattered_batch == 0) return 0;
    return std::min(2 * scattered_batch, widest_window(call));
  });
}

// In a full hypercube the routes of one step share no link.
void xor_alltoall(const Call& call, Tuning tuning, Steps& steps) {
  steps.repeat((std::int64_t{1} << doublings(call.ranks)) - 1, [&](std::int64_t index) {
    const auto peer = static_cast<Rank>(call.rank ^ (index + 1));
    Step step = peer < call.ranks ? swap_blocks(call, tuning, peer, peer) : Step{};
    step.most_open = any_number;
    return step;
  });
}

// A block makes its way by the bits of the distance that it has to go. The blocks are turned into
// that order before, and back after.
void bruck_alltoall(const Call& call, Tuning /*tuning*/, Steps& steps) {
  steps.add(copy(call.ranks * call.bytes()));
  steps.repeat(doublings(call.ranks), [&](std::int64_t round) {
    const std::int64_t bit = std::int64_t{1} << round;
    const std::int64_t count =
        call.ranks / (2 * bit) * bit + std::max<std::int64_t>(0, call.ranks % (2 * bit) - bit);
    const Blocks blocks{0, count, static_cast<std::int32_t>(bit)};
    return exchange(call, wrap(call.rank + bit, call.ranks), blocks,
                    wrap(call.rank - bit, call.ranks), blocks);
  });
  steps.add(copy(call.ranks * call.bytes()));
}

void pairwise_reduce_scatter(const Call& call, Tuning /*tuning*/, Steps& steps) {
  steps.repeat(call.ranks - 1, [&](std::int64_t index) {
    const Rank to = wrap(call.rank + index + 1, call.ranks);
    const Rank from = wrap(call.rank - index - 1, call.ranks);
    return combining(exchange(call, to, {to, 1}, from, {call.rank, 1}));
  });
}

}  // namespace gridcube::network::algorithms
