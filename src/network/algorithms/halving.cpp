#include "network/algorithms/fold.hpp"
#include "network/algorithms/patterns.hpp"

namespace gridcube::network::algorithms {
namespace {

// What a seat keeps of a range after some rounds, in each of which its next bit picks a half.
Blocks kept_after(Blocks range, Rank seat, std::int64_t rounds) {
  for (int round = 0; round < rounds; ++round) {
    const std::int64_t lower = range.count / 2;
    const bool upper = (seat >> round) % 2 == 1;
    range = upper ? Blocks{range.first + lower, range.count - lower} : Blocks{range.first, lower};
  }
  return range;
}

// Seats 1, 2, 4 and so on apart each take half of what the two have left. `kept` gives a seat's
// blocks after a number of rounds.
template <class Kept>
void halve_outwards(const Call& call, const Fold& fold, Steps& steps, Kept kept) {
  if (fold.sits_out(call.rank)) return;
  const Rank seat = fold.seat_of(call.rank);
  steps.repeat(fold.rounds(), [&](std::int64_t round) {
    const Rank other = seat ^ (1 << round);
    const Rank peer = fold.rank_in(other);
    return combining(exchange(call, peer, kept(other, round + 1), peer, kept(seat, round + 1)));
  });
}

// Leaves each seat with its part of the reduced vector. A pair shares the work of folding.
void rabenseifner_scatter(const Call& call, const Fold& fold, Steps& steps) {
  const auto kept = [&](Rank seat, std::int64_t rounds) {
    return kept_after(all_blocks(call), seat, rounds);
  };
  if (fold.is_paired(call.rank)) {
    const Rank mate = call.rank ^ 1;
    steps.add(combining(exchange(call, mate, kept(mate, 1), mate, kept(call.rank, 1))));
    steps.add(fold.sits_out(call.rank) ? send(call, mate, kept(call.rank, 1))
                                       : receive(mate, kept(mate, 1)));
  }
  halve_outwards(call, fold, steps, kept);
}

Rank reverse_bits(Rank seat, int bits) {
  Rank reversed = 0;
  for (int bit = 0; bit < bits; ++bit) reversed = 2 * reversed + (seat >> bit) % 2;
  return reversed;
}

}  // namespace

void rabenseifner_allreduce(const Call& call, Tuning /*tuning*/, Steps& steps) {
  const Fold fold(call, Fold::Seated::even);
  const Rank seat = fold.seat_of(call.rank);
  rabenseifner_scatter(call, fold, steps);
  steps.repeat(fold.sits_out(call.rank) ? 0 : fold.rounds(), [&](std::int64_t index) {
    const std::int64_t rounds = fold.rounds() - index;
    const Rank other = seat ^ (1 << (rounds - 1));
    return exchange(call, fold.rank_in(other), kept_after(all_blocks(call), seat, rounds),
                    fold.rank_in(other), kept_after(all_blocks(call), other, rounds));
  });
  fold.hand_back(call, all_blocks(call), steps);
}

void rabenseifner_reduce(const Call& call, Tuning /*tuning*/, Steps& steps) {
  const Fold fold(call, Fold::Seated::even);
  rabenseifner_scatter(call, fold, steps);

  // A root that sat out takes over the first seat for the gather.
  const Rank top = fold.sits_out(call.root) ? 0 : fold.seat_of(call.root);
  const auto holder = [&](Rank seat) { return seat == top ? call.root : fold.rank_in(seat); };
  if (fold.sits_out(call.root)) {
    const Blocks part = kept_after(all_blocks(call), 0, fold.rounds());
    if (call.rank == 0) steps.add(send(call, call.root, part));
    if (call.rank == call.root) steps.add(receive(0, part));
  }
  const Rank seat = call.rank == call.root ? top : fold.seat_of(call.rank);
  if (holder(seat) != call.rank) return;

  // A seat receives until the highest bit in which it differs from the top, and then sends.
  const int last = doublings((seat ^ top) + 1);
  steps.repeat(fold.rounds() - last, [&](std::int64_t index) {
    const std::int64_t rounds = fold.rounds() - index;
    const Rank other = seat ^ (1 << (rounds - 1));
    return receive(holder(other), kept_after(all_blocks(call), other, rounds));
  });
  if (last == 0) return;
  steps.add(send(call, holder(seat ^ (1 << (last - 1))), kept_after(all_blocks(call), seat, last)));
}

// The furthest seats first, so that each ends with its own blocks.
void halving_reduce_scatter(const Call& call, Tuning /*tuning*/, Steps& steps) {
  const Fold fold(call, Fold::Seated::odd);
  const Rank seat = fold.seat_of(call.rank);
  fold.hand_in(call, steps);
  steps.repeat(fold.sits_out(call.rank) ? 0 : fold.rounds(), [&](std::int64_t round) {
    const Rank distance = fold.seats >> (round + 1);
    const Rank other = seat ^ distance;
    return combining(exchange(call, fold.rank_in(other), fold.ranks_of(other & -distance, distance),
                              fold.rank_in(other), fold.ranks_of(seat & -distance, distance)));
  });
  fold.hand_back(call, {call.rank & ~1, 1}, steps);
}

// The nearest seats first, which leaves each with the blocks of the seat whose bits are its own in
// reverse. A last round takes them there.
void butterfly_reduce_scatter(const Call& call, Tuning /*tuning*/, Steps& steps) {
  const Fold fold(call, Fold::Seated::odd);
  fold.hand_in(call, steps);
  halve_outwards(call, fold, steps, [&](Rank seat, std::int64_t rounds) {
    const Blocks seats = kept_after({0, fold.seats}, seat, rounds);
    return fold.ranks_of(static_cast<Rank>(seats.first), static_cast<Rank>(seats.count));
  });
  // Equal blocks on a power of two are put in that order beforehand, which `Blocks` cannot say.
  if (call.collective == Collective::reduce_scatter_block && is_power_of_two(call.ranks) &&
      !call.carries_data) {
    return;
  }
  const Rank mirror = fold.rank_in(reverse_bits(fold.seat_of(call.rank), fold.rounds()));
  if (fold.sits_out(call.rank)) return steps.add(receive(mirror, {call.rank, 1}));
  if (fold.is_paired(mirror)) steps.add(send(call, mirror - 1, {mirror - 1, 1}));
  if (mirror != call.rank) steps.add(exchange(call, mirror, {mirror, 1}, mirror, {call.rank, 1}));
}

}  // namespace gridcube::network::algorithms
