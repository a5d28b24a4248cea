#include "network/algorithms/patterns.hpp"

namespace gridcube::network::algorithms {
namespace {

// The ranks besides the root, in rising order.
Rank other_rank(const Call& call, std::int64_t index) {
  return static_cast<Rank>(index < call.root ? index : index + 1);
}

void scatter_directly(const Call& call, std::int32_t most_open, Steps& steps) {
  if (call.rank != call.root) return steps.add(receive(call.root, {call.rank, 1}));
  steps.repeat(call.ranks - 1, [&](std::int64_t index) {
    const Rank to = other_rank(call, index);
    Step step = send(call, to, {to, 1}, most_open);
    if (!call.sent_bytes.empty()) step.send.bytes = call.sent_bytes[to];
    return step;
  });
}

}  // namespace

void linear_bcast(const Call& call, Tuning /*tuning*/, Steps& steps) {
  if (call.rank != call.root) return steps.add(receive(call.root, all_blocks(call)));
  steps.repeat(call.ranks - 1, [&](std::int64_t index) {
    const bool last = index == call.ranks - 2;
    return send(call, other_rank(call, index), all_blocks(call), last ? 0 : any_number);
  });
}

void linear_reduce(const Call& call, Tuning /*tuning*/, Steps& steps) {
  if (call.rank != call.root) return steps.add(send(call, call.root, all_blocks(call)));
  steps.repeat(call.ranks - 1, [&](std::int64_t index) {
    return combining(receive(other_rank(call, call.ranks - 2 - index), all_blocks(call)));
  });
}

void linear_allreduce(const Call& call, Tuning tuning, Steps& steps) {
  linear_reduce(call, tuning, steps);
  linear_bcast(call, tuning, steps);
}

void linear_gather(const Call& call, Tuning /*tuning*/, Steps& steps) {
  if (call.rank != call.root) return steps.add(send(call, call.root, {call.rank, 1}));
  steps.repeat(call.ranks - 1, [&](std::int64_t index) {
    const Rank from = other_rank(call, index);
    return receive(from, {from, 1});
  });
}

// The root asks each rank in turn, and goes on once it has the first segment. The rest follows in
// a second message, even if that is empty. Data is not cut, and travels with the first.
void synchronised_gather(const Call& call, Tuning tuning, Steps& steps) {
  if (call.rank != call.root) {
    const std::int64_t first_bytes =
        std::min(call.count, segment_items(call, tuning)) * call.item_bytes;
    steps.add(receive(call.root, {}));
    steps.add({.send = {call.root, {call.rank, 1}, first_bytes}});
    steps.add({.send = {call.root, {}, call.bytes() - first_bytes}});
    return;
  }
  steps.repeat(2 * std::int64_t{call.ranks - 1}, [&](std::int64_t index) -> Step {
    const Rank peer = other_rank(call, index / 2);
    if (index % 2 == 1) {
      return {.receive = {peer}, .awaits_receive = false, .most_open = any_number};
    }
    return {.send = {peer}, .receive = {peer, {peer, 1}}, .most_open = any_number};
  });
}

void linear_scatter(const Call& call, Tuning /*tuning*/, Steps& steps) {
  scatter_directly(call, 0, steps);
}

void nonblocking_scatter(const Call& call, Tuning /*tuning*/, Steps& steps) {
  scatter_directly(call, any_number, steps);
}

}  // namespace gridcube::network::algorithms
