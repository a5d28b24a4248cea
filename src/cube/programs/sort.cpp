#include <algorithm>
#include <cmath>

#include "cube/programs/built_in.hpp"
#include "gridcube/core/random.hpp"
#include "gridcube/cube/kernels.hpp"

namespace gridcube::cube {
namespace {

// One operation takes one key through one merge pass.
double sort_operations(std::size_t keys) {
  return keys < 2 ? 0 : static_cast<double>(keys) * std::log2(keys);
}

void merge_into(std::vector<Key>& keys, std::span<const Key> theirs) {
  std::vector<Key> merged(keys.size() + theirs.size());
  merge_keys(keys, theirs, merged.data());
  keys = std::move(merged);
}

// The same for any order of the same keys.
std::uint64_t fingerprint(std::span<const Key> keys) {
  std::uint64_t sum = keys.size();
  for (const Key key : keys) sum += mix(key);
  return sum;
}

class Sort final : public Trial {
 public:
  explicit Sort(const Problem& problem) : problem_(problem) {
    constexpr auto most = limits::message_bytes / sizeof(Key) * 2;
    if (static_cast<std::size_t>(problem.size) > most) {
      throw bad_input("{} keys are past the limit of {}.\nUse a smaller --size.", problem.size,
                      most);
    }
  }

  void prepare(NodeId node) override {
    if (node != host) return;
    keys_.resize(problem_.size);
    for (std::size_t i = 0; i < keys_.size(); ++i)
      keys_[i] = static_cast<Key>(mix(i, problem_.seed) >> 32);
    fingerprint_ = fingerprint(keys_);
  }

  Program run(Node& node) override {
    std::vector<Key> keys;
    if (node.id() == host) keys = std::move(keys_);
    keys = co_await node.scatter(std::move(keys));
    co_await node.compute(sort_operations(keys.size()), sort_keys, keys);

    for (NodeId bit = 1; bit < node.count(); bit *= 2) {
      const NodeId partner = node.id() ^ bit;
      if (partner < node.id()) co_return node.send(partner, keys);
      if (partner >= node.count()) continue;
      const Packet packet = co_await node.recv(partner);
      const auto theirs = packet.view<Key>();
      co_await node.compute(static_cast<double>(keys.size() + theirs.size()), merge_into, keys,
                            theirs);
    }
    keys_ = std::move(keys);
  }

  Value check() override {
    if (!std::ranges::is_sorted(keys_) || fingerprint(keys_) != fingerprint_) {
      throw run_failed("the sort's output is not its input in order.");
    }
    std::uint64_t checksum = 0;
    std::uint64_t position = 0;
    for (const Key key : keys_) checksum += ++position * key;
    return fmt::format("{:016x}", checksum);
  }

 private:
  Problem problem_;
  std::vector<Key> keys_;
  std::uint64_t fingerprint_ = 0;
};

}  // namespace

Benchmark sort_benchmark() {
  Benchmark benchmark = benchmark_of<Sort>(1 << 22);
  benchmark.memory_bytes = [](const Problem& problem) {
    return 2.0 * sizeof(Key) * static_cast<double>(problem.size);
  };
  return benchmark;
}

}  // namespace gridcube::cube
