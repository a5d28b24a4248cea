#pragma once

#include <vector>

#include "gridcube/network/schedule.hpp"

namespace gridcube::network {

// Its nodes are numbered from 0, in the order of their lowest ranks.
class Layout {
 public:
  // By rank.
  explicit Layout(std::span<const std::int32_t> nodes);

  std::int32_t node_count() const { return static_cast<std::int32_t>(starts_.size()) - 1; }
  std::int32_t node_of(Rank rank) const { return places_[rank].node; }
  // Its number among the ranks of its node.
  Rank local_rank(Rank rank) const { return places_[rank].local_rank; }
  // In rising order.
  std::span<const Rank> ranks_on(std::int32_t node) const {
    return std::span(ranks_).subspan(starts_[node], starts_[node + 1] - starts_[node]);
  }

  // Every node has the same number of ranks.
  bool is_balanced() const { return balanced_; }
  // The ranks of each node follow one another.
  bool is_consecutive() const { return consecutive_; }

 private:
  struct Place {
    std::int32_t node;
    Rank local_rank;
  };

  std::vector<Place> places_;
  // Node after node, and where each node's begin.
  std::vector<Rank> ranks_;
  std::vector<std::int32_t> starts_;
  bool balanced_ = true;
  bool consecutive_ = true;
};

}  // namespace gridcube::network
