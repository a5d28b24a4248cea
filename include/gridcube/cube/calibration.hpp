#pragma once

#include <filesystem>
#include <map>

#include <string>
#include <vector>

#include "gridcube/cube/machine.hpp"
#include "gridcube/runtime/world.hpp"

namespace gridcube::cube {

// A program's speed depends on how much of a node's share fits in its caches, and on whether other
// nodes are using the same memory.
struct Rate {
  // Of one node's share.
  double size = 0;
  std::int64_t nodes = 1;
  double operations_per_s = 0;
};

struct Calibration {
  Link link;
  // By program, in rising size.
  std::map<std::string, std::vector<Rate>> rates;
  // Plain MPI's one-way times, in rising size, for replays.
  std::vector<TimedSize> mpi;
};

// Collective; whole only on rank 0. Times messages between ranks 0 and 1, and every program that
// has a size, on one rank and on all.
Calibration calibrate(World& world);

// From the rates of one node if `nodes` is 1, and otherwise from those of several. Interpolates in
// the logarithm of the size, and holds the end values beyond the ends.
double speed_at(std::vector<Rate> rates, double size, std::int64_t nodes);

std::string to_toml(const Calibration& calibration);
Calibration read_calibration(const std::filesystem::path& file);

}  // namespace gridcube::cube
