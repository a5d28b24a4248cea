#pragma once

#include "network/algorithms/steps.hpp"

namespace gridcube::network::algorithms {

// Doubling and halving need a power of two. So the first ranks pair up, and one of each pair takes
// a seat for both.
class Fold {
 public:
  enum class Seated : std::uint8_t { even, odd };

  Fold(const Call& call, Seated seated)
      : seats(power_of_two_in(call.ranks)),
        pairs_(call.ranks - seats),
        parity_(seated == Seated::odd ? 1 : 0) {}

  int rounds() const { return doublings(seats); }
  bool is_paired(Rank rank) const { return rank < 2 * pairs_; }
  bool sits_out(Rank rank) const { return is_paired(rank) && rank % 2 != parity_; }
  Rank seat_of(Rank rank) const { return is_paired(rank) ? rank / 2 : rank - pairs_; }
  Rank rank_in(Rank seat) const { return first_rank(seat) + (seat < pairs_ ? parity_ : 0); }
  // The ranks for which `count` seats from `first` on stand.
  Blocks ranks_of(Rank first, Rank count) const {
    return {first_rank(first), first_rank(first + count) - first_rank(first)};
  }

  // A rank that sits out hands all its data to its mate.
  void hand_in(const Call& call, Steps& steps) const {
    if (!is_paired(call.rank)) return;
    steps.add(sits_out(call.rank) ? send(call, call.rank ^ 1, all_blocks(call))
                                  : combining(receive(call.rank ^ 1, all_blocks(call))));
  }
  void hand_back(const Call& call, Blocks result, Steps& steps) const {
    if (!is_paired(call.rank)) return;
    steps.add(sits_out(call.rank) ? receive(call.rank ^ 1, result)
                                  : send(call, call.rank ^ 1, result));
  }

  Rank seats;

 private:
  Rank first_rank(Rank seat) const { return seat + std::min(seat, pairs_); }

  Rank pairs_;
  Rank parity_;
};

}  // namespace gridcube::network::algorithms
