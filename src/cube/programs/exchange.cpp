#include <cstring>

#include "cube/programs/built_in.hpp"
#include "gridcube/core/random.hpp"

namespace gridcube::cube {
namespace {

// Each round, every node swaps a message with its neighbour in each dimension of the cube. A
// message starts with its sender's running sum, so node 0's final sum depends on all the traffic.
class Exchange final : public Trial {
 public:
  explicit Exchange(const Problem& problem) : rounds_(problem.rounds), payload_(problem.bytes) {
    if (payload_.size() < sizeof sum_)
      throw bad_input("exchange needs 8 bytes for its checksum.\nUse --bytes 8 or more.");
  }

  Program run(Node& node) override {
    std::uint64_t sum = mix(node.id());
    for (std::int64_t round = 0; round < rounds_; ++round) {
      for (NodeId bit = 1; bit < node.count(); bit *= 2) {
        const NodeId partner = node.id() ^ bit;
        if (partner >= node.count()) continue;
        std::memcpy(payload_.data(), &sum, sizeof sum);
        node.send(partner, payload_);
        const Packet packet = co_await node.recv(partner);
        std::uint64_t theirs = 0;
        std::memcpy(&theirs, packet.bytes().data(), sizeof theirs);
        sum += mix(theirs);
      }
    }
    if (node.id() == host) sum_ = sum;
  }

  Value check() override { return fmt::format("{:016x}", sum_); }

 private:
  std::int64_t rounds_;
  // Sending copies it, so the nodes of a rank can share it.
  std::vector<std::byte> payload_;
  std::uint64_t sum_ = 0;
};

}  // namespace

Benchmark exchange_benchmark() {
  return benchmark_of<Exchange>(0, {&parameter::rounds, &parameter::bytes});
}

}  // namespace gridcube::cube
