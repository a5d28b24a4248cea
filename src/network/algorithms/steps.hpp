#pragma once

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>

#include "gridcube/network/schedule.hpp"

// What the algorithms are written in.
namespace gridcube::network::algorithms {

using Call = CollectiveCall;

// An algorithm reads as if it listed all of a rank's steps. This keeps the one that was asked for,
// and passes over a run of any length at once.
class Steps {
 public:
  explicit Steps(std::int64_t wanted) : ahead_(wanted) {}

  void add(const Step& step) {
    if (ahead_-- == 0) found = step;
  }
  // `make` takes a number from 0 up to `count`.
  template <class Make>
  void repeat(std::int64_t count, Make make) {
    if (ahead_ >= 0 && ahead_ < count) found = make(ahead_);
    ahead_ -= count;
  }

  std::optional<Step> found;

 private:
  std::int64_t ahead_;
};

// What a library sets besides the algorithm.
struct Tuning {
  // 0 for whole messages.
  std::int32_t segment_bytes = 0;
  // An alltoallv sends nothing for an empty block.
  bool skips_empty = false;
};

using Pattern = void(const Call& call, Tuning tuning, Steps& steps);

inline constexpr std::int32_t any_number = std::numeric_limits<std::int32_t>::max();

// Whether a block is an item of one vector, and not a rank's share.
constexpr bool works_on_vector(Collective collective) {
  using enum Collective;
  return collective == barrier || collective == bcast || collective == reduce ||
         collective == allreduce || collective == scan;
}

inline Blocks all_blocks(const Call& call) {
  if (call.collective == Collective::barrier) return {};
  return {0, works_on_vector(call.collective) ? call.count : call.ranks};
}

inline Transfer transfer(const Call& call, Rank peer, Blocks blocks) {
  if (peer == nobody) return {};
  return {peer, blocks,
          blocks.count * (works_on_vector(call.collective) ? call.item_bytes : call.bytes())};
}

inline Step send(const Call& call, Rank to, Blocks blocks, std::int32_t most_open = 0) {
  return {.send = transfer(call, to, blocks), .most_open = most_open};
}
inline Step receive(Rank from, Blocks blocks) { return {.receive = {from, blocks}}; }
inline Step exchange(const Call& call, Rank to, Blocks sent, Rank from, Blocks received) {
  return {.send = transfer(call, to, sent), .receive = {from, received}};
}
inline Step combining(Step step) {
  step.combines = true;
  return step;
}
inline Step copy(std::int64_t bytes) { return {.copied_bytes = bytes}; }

// Brings a number from -ranks up to 2 * ranks round to a rank.
inline Rank wrap(std::int64_t rank, Rank ranks) {
  if (rank < 0) return static_cast<Rank>(rank + ranks);
  return static_cast<Rank>(rank < ranks ? rank : rank - ranks);
}
// A rank's position is its distance on from the root.
inline Rank own_position(const Call& call) { return wrap(call.rank - call.root, call.ranks); }
inline Rank rank_at(const Call& call, Rank position) {
  return position == nobody ? nobody : wrap(position + call.root, call.ranks);
}

inline bool is_power_of_two(Rank number) { return std::has_single_bit<unsigned>(number); }
inline Rank power_of_two_in(Rank number) {
  return static_cast<Rank>(std::bit_floor<unsigned>(number));
}
// How often 1 must be doubled to reach a number.
inline int doublings(Rank number) { return static_cast<int>(std::bit_width<unsigned>(number - 1)); }

// One of `parts` nearly equal parts, of which the longer come first.
inline Blocks even_part(Blocks whole, std::int64_t parts, std::int64_t index) {
  const std::int64_t each = whole.count / parts;
  const std::int64_t longer = whole.count % parts;
  return {whole.first + index * each + std::min(index, longer), each + (index < longer ? 1 : 0)};
}

// A range cut into pieces of one length, but for the last. An empty range is one empty piece.
struct Segments {
  Blocks whole;
  std::int64_t length = 1;

  std::int64_t count() const {
    return std::max<std::int64_t>(1, (whole.count + length - 1) / length);
  }
  // As much as there is of `pieces` from `index` on.
  Blocks range(std::int64_t index, std::int64_t pieces = 1) const {
    const std::int64_t begin = std::min(index * length, whole.count);
    return {whole.first + begin, std::min(pieces * length, whole.count - begin)};
  }
};

// The whole number of items that is nearest to a segment's size.
inline std::int64_t segment_items(const Call& call, Tuning tuning) {
  const std::int64_t all = std::max<std::int64_t>(call.count, 1);
  if (tuning.segment_bytes == 0 || tuning.segment_bytes >= call.bytes()) return all;
  // Open MPI gives up on such items. With data they may be whole blocks, which it would have cut.
  if (tuning.segment_bytes < call.item_bytes) return call.carries_data ? 1 : all;
  return (tuning.segment_bytes + (call.item_bytes - 1) / 2) / call.item_bytes;
}

}  // namespace gridcube::network::algorithms
