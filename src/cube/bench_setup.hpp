#pragma once

#include "gridcube/cube/bench.hpp"

namespace gridcube::cube {

Problem default_problem(const Benchmark& program);

bool reads(const Benchmark& program, const Parameter& option);

Unused unused_by_bench(const Settings& point);

// One point of a sweep, read and checked: a config for each node count.
struct BenchSetup {
  BenchSetup(const World& world, const Settings& point);

  bool has_baseline() const { return common.program.thing.default_size > 0; }
  bool needs_one_node() const;
  Config config_for(NodeId nodes) const;

  // With the size of each rank under weak scaling.
  Config common;
  std::vector<NodeId> node_counts;
  int repeats = 1;
  bool adds_baseline = true;
  network::Profiling profiling = network::Profiling::off;
  bool asks_what_if = false;

 private:
  // Of a calibrated machine.
  std::vector<Rate> rates_;
};

}  // namespace gridcube::cube
