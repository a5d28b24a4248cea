// The Intel MPI Benchmarks' patterns, as traffic without data.
#include "cube/programs/built_in.hpp"

namespace gridcube::cube {
namespace {

constexpr std::span<const std::byte> nothing;

class Calls final : public Trial {
 public:
  Calls(const Problem& problem, MpiBenchmark call)
      : call_(call), rounds_(problem.rounds), bytes_(problem.bytes) {}

  Program run(Node& node) override {
    const NodeId last = node.count() - 1;
    for (std::int64_t round = 0; round < rounds_; ++round) {
      if (call_ == MpiBenchmark::sendrecv) {
        node.send_as((node.id() + 1) % node.count(), nothing, bytes_);
        co_await node.recv((node.id() + last) % node.count());
      } else if (call_ != MpiBenchmark::pingpong) {
        const network::CollectiveCall call = collective_of(call_, bytes_).value();
        co_await node.collective(call.collective, call.count, call.item_bytes);
      } else if (node.id() == host) {
        node.send_as(last, nothing, bytes_);
        co_await node.recv(last);
      } else if (node.id() == last) {
        co_await node.recv(host);
        node.send_as(host, nothing, bytes_);
      }
    }
  }

 private:
  MpiBenchmark call_;
  std::int64_t rounds_;
  std::int64_t bytes_;
};

}  // namespace

std::optional<network::CollectiveCall> collective_of(MpiBenchmark call, std::int64_t bytes) {
  const auto of_bytes = [&](Collective collective) {
    return network::CollectiveCall{.collective = collective, .count = bytes};
  };
  const auto of_floats = [&](Collective collective) {
    constexpr std::int64_t each = sizeof(float);
    if (bytes % each != 0)
      throw bad_input(
          "a reduction sums floats, and {} B are not a whole number of them.\nUse a multiple of 4.",
          bytes);
    return network::CollectiveCall{
        .collective = collective, .count = bytes / each, .item_bytes = each};
  };
  switch (call) {
    case MpiBenchmark::barrier:
      return network::CollectiveCall{};
    case MpiBenchmark::bcast:
      return of_bytes(Collective::bcast);
    case MpiBenchmark::reduce:
      return of_floats(Collective::reduce);
    case MpiBenchmark::allreduce:
      return of_floats(Collective::allreduce);
    case MpiBenchmark::allgather:
      return of_bytes(Collective::allgather);
    case MpiBenchmark::alltoall:
      return of_bytes(Collective::alltoall);
    default:
      return std::nullopt;
  }
}

std::optional<MpiBenchmark> mpi_call_of(std::string_view program) {
  const auto* found = std::ranges::find(mpi_benchmark_names, program);
  if (found == mpi_benchmark_names.end()) return std::nullopt;
  return static_cast<MpiBenchmark>(found - mpi_benchmark_names.begin());
}

Benchmark mpi_benchmark(MpiBenchmark call) {
  Benchmark benchmark{
      [call](const Problem& problem) { return std::make_unique<Calls>(problem, call); }};
  benchmark.options = {&parameter::rounds};
  if (call != MpiBenchmark::barrier) benchmark.options.push_back(&parameter::bytes);
  benchmark.default_rounds = 1;
  return benchmark;
}

}  // namespace gridcube::cube
