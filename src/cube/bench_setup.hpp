#pragma once

#include "cube/network.hpp"
#include "gridcube/cube/bench.hpp"
#include "gridcube/cube/calibration.hpp"

namespace gridcube::cube {

Problem default_problem(const Benchmark& program);

bool reads(const Benchmark& program, const Parameter& option);

Unused unused_by_bench(const Settings& point);

// One point of a sweep, read and checked: a config for each node count.
struct BenchSetup {
  BenchSetup(const World& world, const Settings& point);

  bool has_baseline() const { return program.thing.default_size > 0; }
  bool needs_one_node() const;
  Config config_for(NodeId nodes) const;

  Registry<Benchmark>::Entry program;
  Registry<MakeTopology>::Entry topology;
  Clock clock;
  std::vector<NodeId> node_counts;
  int repeats = 1;
  bool adds_baseline = true;
  Network network;

 private:
  void read_machine(const Settings& point);

  Problem problem_;
  // Of a calibrated machine.
  std::vector<Rate> rates_;
  Machine machine_;
};

}  // namespace gridcube::cube
