#include "network/algorithms/patterns.hpp"

namespace gridcube::network::algorithms {
namespace {

// In each of `laps`, every rank sends piece `first` to the next rank, and then passes on what it
// receives until each piece has been everywhere. `piece` takes a piece's number and the lap's.
template <class Piece>
void circulate(const Call& call, Rank first, std::int64_t laps, bool combines, Steps& steps,
               Piece piece) {
  const Rank hops = call.ranks - 1;
  steps.repeat(laps * hops, [&](std::int64_t index) {
    const std::int64_t lap = index / hops;
    const Rank sent = wrap(first - index % hops, call.ranks);
    Step step = exchange(call, wrap(call.rank + 1, call.ranks), piece(sent, lap),
                         wrap(call.rank - 1, call.ranks), piece(wrap(sent - 1, call.ranks), lap));
    step.combines = combines;
    return step;
  });
}

Blocks one_block(Rank block, std::int64_t /*lap*/) { return {block, 1}; }

// The nearest number of laps in which each rank moves one segment at a time.
std::int64_t segmented_laps(const Call& call, Tuning tuning) {
  const std::int64_t per_lap = call.ranks * segment_items(call, tuning);
  const std::int64_t rest = call.count % per_lap;
  const bool one_more = rest >= call.ranks && rest > per_lap / 2;
  return std::max<std::int64_t>(1, call.count / per_lap + (one_more ? 1 : 0));
}

}  // namespace

void ring_allreduce(const Call& call, Tuning tuning, Steps& steps) {
  const auto share = [&](Rank rank, std::int64_t /*lap*/) {
    return even_part(all_blocks(call), call.ranks, rank);
  };
  const std::int64_t laps = segmented_laps(call, tuning);
  circulate(call, call.rank, laps, true, steps,
            [&](Rank rank, std::int64_t lap) { return even_part(share(rank, lap), laps, lap); });
  circulate(call, wrap(call.rank + 1, call.ranks), 1, false, steps, share);
}

void ring_allgather(const Call& call, Tuning /*tuning*/, Steps& steps) {
  steps.add(copy(call.bytes()));
  circulate(call, call.rank, 1, false, steps, one_block);
}

void ring_reduce_scatter(const Call& call, Tuning /*tuning*/, Steps& steps) {
  circulate(call, wrap(call.rank - 1, call.ranks), 1, true, steps, one_block);
}

void scatter_ring_bcast(const Call& call, Tuning /*tuning*/, Steps& steps) {
  const Segments pieces = scatter_pieces(call, steps);
  circulate(call, own_position(call), 1, false, steps,
            [&](Rank position, std::int64_t /*lap*/) { return pieces.range(position); });
}

// An even number of ranks swap their blocks in pairs. Each then turns to its two neighbours in
// alternation, and passes on the two blocks that it got last.
void neighbour_allgather(const Call& call, Tuning /*tuning*/, Steps& steps) {
  const Rank mate = call.rank ^ 1;
  const auto direction = [&](std::int64_t round) { return (call.rank + round) % 2 == 0 ? 1 : -1; };
  const auto got_in = [&](std::int64_t round) -> Blocks {
    const std::int64_t pairs_away = direction(round) * ((round + 1) / 2);
    return {wrap(std::min(call.rank, mate) + 2 * pairs_away, call.ranks), 2};
  };
  steps.add(copy(call.bytes()));
  steps.add(exchange(call, mate, {call.rank, 1}, mate, {mate, 1}));
  steps.repeat(call.ranks / 2 - 1, [&](std::int64_t previous) {
    const Rank neighbour = wrap(call.rank + direction(previous + 1), call.ranks);
    return exchange(call, neighbour, got_in(previous), neighbour, got_in(previous + 1));
  });
}

void double_ring_barrier(const Call& call, Tuning /*tuning*/, Steps& steps) {
  steps.repeat(4, [&](std::int64_t index) {
    const bool sends = (index % 2 == 0) == (call.rank == 0);
    return sends ? send(call, wrap(call.rank + 1, call.ranks), {})
                 : receive(wrap(call.rank - 1, call.ranks), {});
  });
}

void linear_scan(const Call& call, Tuning /*tuning*/, Steps& steps) {
  if (call.rank > 0) steps.add(combining(receive(call.rank - 1, all_blocks(call))));
  if (call.rank + 1 < call.ranks) steps.add(send(call, call.rank + 1, all_blocks(call)));
}

}  // namespace gridcube::network::algorithms
