#pragma once

#include <functional>
#include <memory>

#include "gridcube/core/registry.hpp"
#include "gridcube/cube/node.hpp"
#include "gridcube/results/run.hpp"

namespace gridcube::cube {

// What `gridcube bench` asks of a program.
struct Problem {
  NodeId nodes = 1;
  // In all, also under weak scaling.
  std::int64_t size = 0;
  std::uint64_t seed = 1;
};

// One execution of a program. Each rank makes one, which serves all its nodes.
class Trial {
 public:
  virtual ~Trial() = default;

  // On node 0's rank, before the clock starts.
  virtual void prepare() {}
  virtual Program run(Node& node) = 0;
  // On node 0's rank, after the clock has stopped. Throws if the answer is wrong.
  virtual Value check() { return {}; }
};

struct Benchmark {
  std::function<std::unique_ptr<Trial>(const Problem&)> make_trial;
  // 0 for a program that has no size, and so no one-node run to compare with.
  std::int64_t default_size = 0;
};

template <class Kind>
Benchmark benchmark_of(std::int64_t default_size = 0) {
  return {[](const Problem& problem) { return std::make_unique<Kind>(problem); }, default_size};
}

Registry<Benchmark>& programs();

}  // namespace gridcube::cube
