#include <cmath>
#include <utility>

#include "cube/programs/built_in.hpp"
#include "gridcube/core/random.hpp"

namespace gridcube::cube {
namespace {

// Each round, every node swaps a message with its neighbour in each dimension of the cube. A
// message starts with its sender's running sum, so node 0's final sum depends on all the traffic.
class Exchange final : public Trial {
 public:
  explicit Exchange(const Problem& problem) : rounds_(problem.rounds), bytes_(problem.bytes) {
    if (std::cmp_less(bytes_, sizeof sum_))
      throw bad_input("exchange needs 8 bytes for its checksum.\nUse --bytes 8 or more.");
  }

  Program run(Node& node) override {
    std::uint64_t sum = mix(node.id());
    for (std::int64_t round = 0; round < rounds_; ++round) {
      for (NodeId bit = 1; bit < node.count(); bit *= 2) {
        const NodeId partner = node.id() ^ bit;
        if (partner >= node.count()) continue;
        node.send_as(partner, sum, bytes_);
        const std::uint64_t theirs = co_await node.recv<std::uint64_t>(partner);
        sum += mix(theirs);
      }
    }
    if (node.id() == host) sum_ = sum;
  }

  Value check() override { return fmt::format("{:016x}", sum_); }

 private:
  std::int64_t rounds_;
  std::int64_t bytes_;
  std::uint64_t sum_ = 0;
};

}  // namespace

Benchmark exchange_benchmark() {
  Benchmark benchmark = benchmark_of<Exchange>(0, {&parameter::rounds, &parameter::bytes});
  benchmark.memory_bytes = [](const Problem& problem) {
    constexpr double bytes_a_link = 80;
    return bytes_a_link * problem.nodes * std::log2(problem.nodes);
  };
  return benchmark;
}

}  // namespace gridcube::cube
