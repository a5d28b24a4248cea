#pragma once

#include <algorithm>
#include <vector>

#include "gridcube/balance/result.hpp"

namespace gridcube::balance {

// One PE's load over time, in a bounded number of samples: the last change in each interval. The
// run's length is not known, so the intervals double whenever the log is full.
class LoadLog {
 public:
  void record(const LoadSample& sample, std::size_t capacity) {
    const LoadSample previous = std::exchange(latest_, sample);
    if (previous.pe < 0 || same_interval(previous, sample)) return;
    samples_.push_back(previous);
    while (samples_.size() >= capacity) {
      ++interval_bits_;
      const auto kept = std::unique(
          samples_.rbegin(), samples_.rend(),
          [&](const auto& one, const auto& other) { return same_interval(one, other); });
      samples_.erase(samples_.begin(), kept.base());
    }
  }

  void append_to(std::vector<LoadSample>& all) const {
    all.insert(all.end(), samples_.begin(), samples_.end());
    if (latest_.pe >= 0) all.push_back(latest_);
  }

 private:
  bool same_interval(const LoadSample& one, const LoadSample& other) const {
    return one.time.count() >> interval_bits_ == other.time.count() >> interval_bits_;
  }

  // Apart from the rest, so that most changes touch no other memory.
  LoadSample latest_{.pe = -1};
  std::vector<LoadSample> samples_;
  int interval_bits_ = 0;
};

}  // namespace gridcube::balance
