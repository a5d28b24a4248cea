#pragma once

#include "gridcube/cube/machine.hpp"

// A network as its options give it, and as a run's results show it.
namespace gridcube::cube {

struct Network {
  // Before the delay multiplier.
  Link link;
  std::vector<TimedSize> curve;
  double delay = 1;
  Switching switching = Switching::store_and_forward;

  // One-way times by size stand in for whichever of latency and bandwidth `point` does not give.
  void use_measured(const std::vector<TimedSize>& times, const Settings& point);
  Machine machine(Clock clock, Distribution speed, std::uint64_t seed) const;
  void summarise(Record& summary, Clock clock) const;
};

Network read_network(const Settings& point);

void summarise_links(Record& summary, const Execution& execution);
Table link_table(const Execution& execution);

}  // namespace gridcube::cube
