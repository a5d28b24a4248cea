#pragma once

#include "cube/network.hpp"
#include "gridcube/cube/bench.hpp"
#include "gridcube/cube/benchmark.hpp"
#include "gridcube/cube/calibration.hpp"
#include "gridcube/cube/machine.hpp"

namespace gridcube::cube {

// One point of a sweep, read and checked.
struct BenchSetup {
  BenchSetup(const World& world, const Settings& point);

  bool has_baseline() const { return program.thing.default_size > 0; }
  bool reads(const Parameter& option) const;
  Problem problem_for(NodeId nodes) const;
  Machine machine_for(const Problem& problem) const;

  Registry<Benchmark>::Entry program;
  Registry<MakeTopology>::Entry topology;
  Clock clock;
  std::vector<NodeId> node_counts;
  int repeats = 1;
  bool adds_baseline = true;
  Network network;

 private:
  void read_problem(const Settings& point);
  void read_machine(const Settings& point);

  Problem problem_;
  // Of a calibrated machine.
  std::vector<Rate> rates_;
  Machine machine_;
};

}  // namespace gridcube::cube
