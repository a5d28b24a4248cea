#pragma once

#include <functional>
#include <memory>

#include "gridcube/core/registry.hpp"
#include "gridcube/cube/node.hpp"
#include "gridcube/cube/parameters.hpp"
#include "gridcube/results/run.hpp"

namespace gridcube::cube {

enum class Pattern { complement, shift, transpose, bit_reversal, all_to_one, all_to_all, random };
inline constexpr auto pattern_names = std::to_array<std::string_view>(
    {"complement", "shift", "transpose", "bit-reversal", "all-to-one", "all-to-all", "random"});

// What `gridcube bench` asks of a program.
struct Problem {
  // The program's nodes, which are the ranks of its job.
  NodeId nodes = 1;
  // In all. Under weak scaling that is the size asked for, times the nodes.
  std::int64_t size = 0;
  bool weak = false;
  std::uint64_t seed = 1;
  std::int64_t rounds = 1;
  std::int64_t bytes = 0;
  Pattern pattern = Pattern::complement;
  double serial = 0;
  double imbalance = 0;
  // For a program's own parameters, as in `options.get(depth, parse_positive)`.
  Settings options;
};

// One execution of a program. Each rank makes one, which serves all its nodes.
class Trial {
 public:
  virtual ~Trial() = default;

  // Before the clock starts.
  virtual void prepare(NodeId /*node*/) {}
  virtual Program run(Node& node) = 0;
  // On node 0's rank, after the clock has stopped. Throws if the answer is wrong.
  virtual Value check() { return {}; }
};

struct Benchmark {
  std::function<std::unique_ptr<Trial>(const Problem&)> make_trial;
  // 0 for a program that has no size, and so no one-node run to compare with.
  std::int64_t default_size = 0;
  // Which of `rounds`, `bytes`, `pattern`, `serial` and `imbalance` it reads, and any
  // parameters of its own, which become options of `bench` and keys of a study.
  std::vector<const Parameter*> options;
  std::int64_t default_rounds = 10;
  // The least that the program's own data takes, over all its nodes.
  double (*memory_bytes)(const Problem&) = [](const Problem& /*problem*/) { return 0.0; };
};

template <class Kind>
Benchmark benchmark_of(std::int64_t default_size = 0, std::vector<const Parameter*> options = {}) {
  return {[](const Problem& problem) { return std::make_unique<Kind>(problem); }, default_size,
          std::move(options)};
}

Registry<Benchmark>& programs();

}  // namespace gridcube::cube
