#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "gridcube/core/time.hpp"

namespace gridcube::reserve {

// Half-open, so an exact fit is a fit.
struct Interval {
  Time begin{};
  Time end{};

  bool overlaps(Interval other) const { return begin < other.end && other.begin < end; }
};

// The starts that are allowed, both ends included.
struct Window {
  Time earliest{};
  Time latest = end_of_time;
};

// How many of some identical nodes are in use at each time. It knows no bookings and no policy.
// Each call takes logarithmic time, plus that for each gap that it finds too short.
class Calendar {
 public:
  explicit Calendar(std::int32_t capacity);
  Calendar(Calendar&&) noexcept;
  ~Calendar();

  std::int32_t capacity() const { return capacity_; }

  void add(Interval interval, std::int32_t nodes);
  void remove(Interval interval, std::int32_t nodes) { add(interval, -nodes); }

  std::optional<Time> earliest_fit(Window window, Duration duration, std::int32_t nodes) const;
  std::optional<Time> latest_fit(Window window, Duration duration, std::int32_t nodes) const;
  bool fits(Time start, Duration duration, std::int32_t nodes) const {
    return earliest_fit({start, start}, duration, nodes).has_value();
  }

  std::int32_t free_at(Time time) const;
  // Until when `nodes` stay free after `time`, at which they are. `never` if for good.
  Time free_until(Time time, std::int32_t nodes) const;

 private:
  struct Node;

  std::int32_t capacity_;
  std::unique_ptr<Node> root_;
};

}  // namespace gridcube::reserve
