#include <bit>
#include <numeric>

#include "cube/programs/built_in.hpp"
#include "gridcube/core/random.hpp"

namespace gridcube::cube {
namespace {

// Every node sends one message a round as the pattern says, or one to each node under all-to-all.
class Traffic final : public Trial {
 public:
  explicit Traffic(const Problem& problem) : problem_(problem) {
    const bool by_bits =
        problem.pattern == Pattern::transpose || problem.pattern == Pattern::bit_reversal;
    if (by_bits && !std::has_single_bit<unsigned>(problem.nodes)) {
      throw bad_input(
          "{} rearranges address bits, which {} nodes do not fill.\nUse a power of two.",
          name_of(problem.pattern, pattern_names), problem.nodes);
    }
    if (problem.pattern != Pattern::random) return;
    shuffled_.resize(problem.nodes);
    std::iota(shuffled_.begin(), shuffled_.end(), 0);
    Random(problem.seed, Stream::homes).shuffle(shuffled_);
  }

  Program run(Node& node) override {
    for (std::int64_t round = 0; round < problem_.rounds; ++round) {
      if (problem_.pattern == Pattern::all_to_all) {
        co_await swap_with_all(node);
        continue;
      }
      send(node, destination(node.id()));
      const NodeId to_host_only = node.id() == host ? node.count() : 0;
      for (NodeId due = problem_.pattern == Pattern::all_to_one ? to_host_only : 1; due > 0;
           --due) {
        const Packet packet = co_await node.recv();
        if (destination(packet.source()) != node.id())
          throw run_failed("it got a message meant for another");
      }
    }
  }

 private:
  void send(Node& node, NodeId to) const {
    node.send_as(to, std::span<const std::byte>{}, problem_.bytes);
  }

  // Pair by pair, so that the messages in flight grow with the nodes and not with their square. In
  // a full cube the routes of one step share no link.
  Program swap_with_all(Node& node) {
    const auto steps = static_cast<NodeId>(std::bit_ceil<unsigned>(node.count()));
    for (NodeId step = 1; step < steps; ++step) {
      const NodeId partner = node.id() ^ step;
      if (partner >= node.count()) continue;
      send(node, partner);
      co_await node.recv(partner);
    }
  }

  NodeId destination(NodeId source) const {
    const NodeId nodes = problem_.nodes;
    const int bits = std::countr_zero<unsigned>(nodes);
    switch (problem_.pattern) {
      case Pattern::complement:
        return nodes - 1 - source;
      case Pattern::shift:
        return (source + 1) % nodes;
      case Pattern::transpose:
        return (source & ((1 << bits / 2) - 1)) << (bits - bits / 2) | source >> bits / 2;
      case Pattern::bit_reversal: {
        NodeId reversed = 0;
        for (int bit = 0; bit < bits; ++bit) reversed = reversed << 1 | (source >> bit & 1);
        return reversed;
      }
      case Pattern::random:
        return shuffled_[source];
      default:
        return host;
    }
  }

  Problem problem_;

  std::vector<NodeId> shuffled_;
};

}  // namespace

Benchmark traffic_benchmark() {
  Benchmark benchmark =
      benchmark_of<Traffic>(0, {&parameter::rounds, &parameter::bytes, &parameter::pattern});
  benchmark.default_rounds = 1;
  return benchmark;
}

}  // namespace gridcube::cube
