#pragma once

#include <algorithm>
#include <vector>

#include "gridcube/balance/scenario.hpp"

namespace gridcube::balance {

struct LoadSample {
  Time time{};
  double load_s = 0;
  PeId pe = 0;
};

// One PE's load over time, in a bounded number of samples: the last change in each interval. The
// run's length is not known, so the intervals double whenever the log is full.
class LoadLog {
 public:
  void record(const LoadSample& sample, std::size_t capacity) {
    if (!samples_.empty() && same_interval(samples_.back(), sample)) samples_.pop_back();
    samples_.push_back(sample);
    while (samples_.size() > capacity) {
      ++interval_bits_;
      const auto kept = std::unique(
          samples_.rbegin(), samples_.rend(),
          [&](const auto& one, const auto& other) { return same_interval(one, other); });
      samples_.erase(samples_.begin(), kept.base());
    }
  }

  const std::vector<LoadSample>& samples() const { return samples_; }

 private:
  bool same_interval(const LoadSample& one, const LoadSample& other) const {
    return one.time.count() >> interval_bits_ == other.time.count() >> interval_bits_;
  }

  std::vector<LoadSample> samples_;
  int interval_bits_ = 0;
};

}  // namespace gridcube::balance
