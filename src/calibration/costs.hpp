#pragma once

#include "calibration/fitting.hpp"

namespace gridcube::calibration {

// The few figures that describe a machine's hardware, and their fit to all the measurements at
// once.
class Costs {
 public:
  enum Name : std::size_t {
    overhead,
    matching,
    packing,
    node_latency,
    pair_bandwidth,
    cache_bandwidth,
    memory_bandwidth,
    cache,
    reduce_bandwidth,
    // The network's, from here on. The latency is that between two neighbouring nodes.
    latency,
    bandwidth,
    gap,
    burst,
    count
  };

  // Begins with typical values. A memory bandwidth that `platform` has was measured, with its
  // cache, and both stay.
  Costs(const Fitting& fitting, const Platform& platform);

  void fit(const Platform& platform, int most_steps);
  // Tries a link behind a traffic shaper, and keeps it if that explains the times much better.
  void try_burst(const Platform& platform);
  // Unless a ping-pong has timed it, the latency makes up for whatever the small collectives lack.
  // Later fits hold it near its typical value, which is what a program's own messages need.
  void hold_latency() { holds_latency_ = !times_latency_; }

  Platform applied_to(Platform platform) const { return applied(values_, std::move(platform), 1); }
  // Those that the last fit did not pin down, like `node.cache`.
  std::vector<std::string> undetermined() const;

 private:
  using Values = std::vector<double>;

  struct Sample {
    Measurement measured;
    double weight;
  };

  void choose_samples(const Platform& platform);
  Platform applied(const Values& values, Platform platform, double dilation) const;
  double sample_residual(const Platform& dilated, const Sample& sample) const;
  double misfit(const Values& values, const Platform& platform) const;
  bool was_measured(std::size_t cost) const {
    return knows_memory_ && (cost == memory_bandwidth || cost == cache);
  }
  bool affects(std::size_t cost, const Point& point) const;

  Fitting fitting_;
  // Logarithms, of seconds and bytes.
  Values typical_;
  Values values_;
  Values deviations_;
  std::vector<Sample> samples_;
  bool spans_nodes_;
  bool times_latency_;
  bool knows_memory_;
  bool has_burst_ = false;
  bool holds_latency_ = false;
  // The links between two neighbouring nodes.
  int hops_;
};

}  // namespace gridcube::calibration
