#pragma once

#include <algorithm>
#include <vector>

#include "gridcube/core/time.hpp"

namespace gridcube::network {

// A node's memory, which serves the computations that are using it in equal shares.
class MemoryBus {
 public:
  // Names a computation. It is how long each will have been served when this one ends.
  using Ticket = double;

  // `seconds` is how long it would need the memory if it were alone.
  Ticket join(Time now, double seconds) {
    serve_until(now);
    const Ticket ticket = served_s_ + seconds;
    open_.insert(std::ranges::upper_bound(open_, ticket, std::greater{}), ticket);
    return ticket;
  }

  // Unless others join before then.
  Duration time_left(Time now, Ticket ticket) {
    serve_until(now);
    if (ticket <= served_s_) return {};
    double seconds = 0;
    for (const Ticket other : open_) seconds += std::min(other, ticket) - served_s_;
    return from_seconds(seconds);
  }

 private:
  void serve_until(Time now) {
    double seconds = to_seconds(now - served_until_);
    served_until_ = now;
    for (; !open_.empty(); open_.pop_back()) {
      const auto sharing = static_cast<double>(open_.size());
      const double until_next_ends_s = (open_.back() - served_s_) * sharing;
      if (until_next_ends_s > seconds) return void(served_s_ += seconds / sharing);
      seconds -= until_next_ends_s;
      served_s_ = open_.back();
    }
  }

  Time served_until_{};
  double served_s_ = 0;
  // The next to end is the last.
  std::vector<Ticket> open_;
};

}  // namespace gridcube::network
