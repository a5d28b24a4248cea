#pragma once

#include "gridcube/cube/bench.hpp"
#include "support/support.hpp"

namespace gridcube::test {

// `command` is what follows `gridcube bench`.
inline std::vector<Run> bench_runs(const std::string& command) {
  return runs_of(cube::subject(), "--program " + command);
}

inline std::vector<Run> virtual_bench(const std::string& command) {
  return bench_runs(command + " --clock virtual");
}

}  // namespace gridcube::test
