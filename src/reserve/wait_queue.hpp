#pragma once

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "gridcube/core/time.hpp"

namespace gridcube::reserve {

// Best-effort jobs, by their fixed places in the order of arrival. A tree of the least width and
// limit in each stretch lets backfilling skip those of a long queue in which nothing can start.
class WaitQueue {
 public:
  struct Size {
    std::int32_t nodes = INT32_MAX;
    Duration limit = Duration::max();

    bool operator==(const Size&) const = default;
  };

  explicit WaitQueue(std::size_t places)
      : leaves_(std::bit_ceil(places + 1)), least_(2 * leaves_) {}

  std::int32_t narrowest() const { return least_[1].nodes; }

  // The default size frees the place.
  void set(std::size_t place, Size size) {
    std::size_t node = leaves_ + place;
    for (; node > 0 && std::exchange(least_[node], size) != size; node /= 2) {
      size = {std::min(size.nodes, least_[node ^ 1].nodes),
              std::min(size.limit, least_[node ^ 1].limit)};
    }
  }

  // The first place from `first` on with a job that is `small_enough`, which holds for any smaller
  // one too.
  template <class Test>
  std::optional<std::size_t> find(std::size_t first, Test small_enough) const {
    for (std::size_t node = leaves_ + first; node > 1;) {
      if (least_[node].nodes != Size{}.nodes && small_enough(least_[node])) {
        if (node >= leaves_) return node - leaves_;
        node *= 2;
      } else {
        ++node;
        node >>= std::countr_zero(node);
      }
    }
    return std::nullopt;
  }

 private:
  std::size_t leaves_;
  std::vector<Size> least_;
};

}  // namespace gridcube::reserve
