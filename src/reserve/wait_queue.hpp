#pragma once

#include <algorithm>
#include <bit>
#include <optional>
#include <span>
#include <vector>

#include "gridcube/reserve/scheduler.hpp"

namespace gridcube::reserve {

// Best-effort jobs, by their fixed places in the order of arrival. A tree of the least width and
// limit in each stretch lets backfilling skip those of a long queue in which nothing can start.
// Widths within a factor of two share a tree, since a narrow job beside a short one would otherwise
// pass for a job that is both.
class WaitQueue {
 public:
  struct Size {
    std::int32_t nodes = INT32_MAX;
    Duration limit = Duration::max();

    bool operator==(const Size&) const = default;
  };

  explicit WaitQueue(std::span<const Demand> demands) {
    for (const Demand& demand : demands) {
      lanes_.resize(std::max(lanes_.size(), lane_of(demand.nodes) + 1));
      ++lanes_[lane_of(demand.nodes)].leaves;
    }
    for (Lane& lane : lanes_) lane.least.resize(2 * (lane.leaves = std::bit_ceil(lane.leaves + 1)));
  }

  std::int32_t narrowest() const {
    const auto lane =
        std::ranges::find_if(lanes_, [](const Lane& one) { return one.least[1] != Size{}; });
    return lane == lanes_.end() ? Size{}.nodes : lane->least[1].nodes;
  }

  // A place is either new and the last, or was this job's before.
  void add(std::size_t place, Size size) {
    Lane& lane = lanes_[lane_of(size.nodes)];
    if (lane.places.empty() || lane.places.back() < place) lane.places.push_back(place);
    lane.set(place, size);
  }
  void remove(std::size_t place, std::int32_t nodes) { lanes_[lane_of(nodes)].set(place, {}); }

  // The first place from `first` on with a job that is `small_enough`, which holds for any smaller
  // one too.
  template <class Test>
  std::optional<std::size_t> find(std::size_t first, Test small_enough) const {
    std::size_t best = SIZE_MAX;
    for (const Lane& lane : lanes_) best = std::min(best, lane.find(first, small_enough));
    return best == SIZE_MAX ? std::nullopt : std::optional{best};
  }

 private:
  struct Lane {
    std::size_t leaf_from(std::size_t place) const {
      return leaves + (std::ranges::lower_bound(places, place) - places.begin());
    }

    void set(std::size_t place, Size size) {
      for (std::size_t node = leaf_from(place);
           node > 0 && std::exchange(least[node], size) != size; node /= 2) {
        size = {std::min(size.nodes, least[node ^ 1].nodes),
                std::min(size.limit, least[node ^ 1].limit)};
      }
    }

    template <class Test>
    std::size_t find(std::size_t first, Test small_enough) const {
      const auto may_hold = [&](std::size_t node) {
        return least[node] != Size{} && small_enough(least[node]);
      };
      for (std::size_t node = may_hold(1) ? leaf_from(first) : 0; node > 1;) {
        if (may_hold(node)) {
          if (node >= leaves) return places[node - leaves];
          node *= 2;
        } else {
          ++node;
          node >>= std::countr_zero(node);
        }
      }
      return SIZE_MAX;
    }

    std::size_t leaves = 0;
    std::vector<std::size_t> places;
    std::vector<Size> least;
  };

  static std::size_t lane_of(std::int32_t nodes) { return std::bit_width<unsigned>(nodes - 1); }

  std::vector<Lane> lanes_;
};

}  // namespace gridcube::reserve
