#include "network/algorithms/fold.hpp"
#include "network/algorithms/patterns.hpp"

namespace gridcube::network::algorithms {
namespace {

// In a group whose first `served` positions alone had a partner, these hand what they got down a
// binomial tree to the others.
void serve_unpartnered(const Call& call, int round, Rank served, Blocks got, Steps& steps) {
  const Rank position = own_position(call);
  steps.repeat(round, [&](std::int64_t index) {
    const Rank distance = 1 << (round - 1 - index);
    const Rank lower = position % distance;
    if (lower >= served || lower + distance < served) return Step{};
    const Rank peer = rank_at(call, position ^ distance);
    return (position & distance) == 0 ? send(call, peer, got) : receive(peer, got);
  });
}

// Groups of 1, 2, 4 and so on positions swap with the group beside them. `offered` gives what a
// group sends, from its first position and its size.
template <class Offered>
void swap_between_groups(const Call& call, bool combines, Steps& steps, Offered offered) {
  const Rank position = own_position(call);
  for (int round = 0; round < doublings(call.ranks) && !steps.found; ++round) {
    const Rank size = 1 << round;
    const Rank ours = position & -size;
    const Rank theirs = ours ^ size;
    if (theirs >= call.ranks) continue;
    if ((position ^ size) < call.ranks) {
      const Rank peer = rank_at(call, position ^ size);
      steps.add(exchange(call, peer, offered(ours, size), peer, offered(theirs, size)));
    }
    if (call.ranks - theirs < size) {
      serve_unpartnered(call, round, call.ranks - theirs, offered(theirs, size), steps);
    }
    if (steps.found) steps.found->combines = combines;
  }
}

}  // namespace

// The ranks past the largest power of two report to those at the start, and wait for them.
void doubling_barrier(const Call& call, Tuning /*tuning*/, Steps& steps) {
  const Rank seats = power_of_two_in(call.ranks);
  const Rank mate = call.rank ^ seats;
  if (call.rank >= seats) return steps.add(exchange(call, mate, {}, mate, {}));
  if (mate < call.ranks) steps.add(receive(mate, {}));
  steps.repeat(doublings(seats), [&](std::int64_t round) {
    const Rank peer = call.rank ^ (1 << round);
    return exchange(call, peer, {}, peer, {});
  });
  if (mate < call.ranks) steps.add(send(call, mate, {}));
}

void doubling_allreduce(const Call& call, Tuning /*tuning*/, Steps& steps) {
  const Fold fold(call, Fold::Seated::odd);
  fold.hand_in(call, steps);
  steps.repeat(fold.sits_out(call.rank) ? 0 : fold.rounds(), [&](std::int64_t round) {
    const Rank peer = fold.rank_in(fold.seat_of(call.rank) ^ (1 << round));
    return combining(exchange(call, peer, all_blocks(call), peer, all_blocks(call)));
  });
  fold.hand_back(call, all_blocks(call), steps);
}

// For a power of two.
void doubling_allgather(const Call& call, Tuning /*tuning*/, Steps& steps) {
  steps.add(copy(call.bytes()));
  swap_between_groups(call, false, steps, [](Rank first, Rank size) {
    return Blocks{first, size};
  });
}

void scatter_doubling_bcast(const Call& call, Tuning /*tuning*/, Steps& steps) {
  const Segments pieces = scatter_pieces(call, steps);
  swap_between_groups(call, false, steps,
                      [&](Rank first, Rank size) { return pieces.range(first, size); });
}

// A group sends all blocks but its own.
void doubling_reduce_scatter(const Call& call, Tuning /*tuning*/, Steps& steps) {
  swap_between_groups(call, true, steps, [&](Rank first, Rank size) {
    const Rank own = std::min(size, call.ranks - first);
    return Blocks{wrap(first + own, call.ranks), call.ranks - own};
  });
}

void dissemination_barrier(const Call& call, Tuning /*tuning*/, Steps& steps) {
  steps.repeat(doublings(call.ranks), [&](std::int64_t round) {
    const std::int64_t distance = std::int64_t{1} << round;
    return exchange(call, wrap(call.rank + distance, call.ranks), {},
                    wrap(call.rank - distance, call.ranks), {});
  });
}

void dissemination_scan(const Call& call, Tuning /*tuning*/, Steps& steps) {
  steps.repeat(doublings(call.ranks), [&](std::int64_t round) {
    const Rank distance = 1 << round;
    const Rank to = distance < call.ranks - call.rank ? call.rank + distance : nobody;
    const Rank from = distance <= call.rank ? call.rank - distance : nobody;
    Step step = combining(exchange(call, to, all_blocks(call), from, all_blocks(call)));
    step.most_open = any_number;
    return step;
  });
}

// A rank collects the blocks from its own on, and at the end turns them into the ranks' order.
void bruck_allgather(const Call& call, Tuning /*tuning*/, Steps& steps) {
  steps.add(copy(call.bytes()));
  steps.repeat(doublings(call.ranks), [&](std::int64_t round) {
    const std::int64_t distance = std::int64_t{1} << round;
    const std::int64_t count = std::min(distance, call.ranks - distance);
    const Rank from = wrap(call.rank + distance, call.ranks);
    return exchange(call, wrap(call.rank - distance, call.ranks), {call.rank, count}, from,
                    {from, count});
  });
  // Allgatherv's blocks are received in their places.
  if (call.rank > 0 && call.collective == Collective::allgather) {
    steps.add(copy(call.ranks * call.bytes()));
  }
}

}  // namespace gridcube::network::algorithms
