// A node program of your own: pi by throwing darts.
//
//   mpirun -n 2 gridcube bench darts --plugin build/examples/darts.so
//   gridcube bench darts --plugin build/examples/darts.so --nodes 1000 --clock virtual
#include <cmath>
#include <numbers>

#include "gridcube/core/random.hpp"
#include "gridcube/cube/benchmark.hpp"

namespace {

using namespace gridcube;

std::int64_t count_hits(std::int64_t first, std::int64_t end) {
  std::int64_t hits = 0;
  for (std::int64_t dart = first; dart < end; ++dart) {
    const std::uint64_t bits = mix(dart);
    const double x = static_cast<double>(bits >> 32) * 0x1p-32;
    const double y = static_cast<double>(bits & UINT32_MAX) * 0x1p-32;
    hits += x * x + y * y < 1 ? 1 : 0;
  }
  return hits;
}

class Darts final : public cube::Trial {
 public:
  explicit Darts(const cube::Problem& problem) : darts_(problem.size) {}

  cube::Program run(cube::Node& node) override {
    const std::int64_t darts = co_await node.broadcast(darts_);
    const std::int64_t first = darts * node.id() / node.count();
    const std::int64_t end = darts * (node.id() + 1) / node.count();
    // The virtual clock charges what you state: here, 15 operations a dart.
    const std::int64_t mine =
        co_await node.compute(15 * static_cast<double>(end - first), count_hits, first, end);
    const std::int64_t hits = co_await node.reduce(mine, std::plus{});
    if (node.id() == cube::host) pi_ = 4 * static_cast<double>(hits) / static_cast<double>(darts);
  }

  Value check() override {
    if (std::abs(pi_ - std::numbers::pi) > 10 / std::sqrt(darts_))
      throw run_failed("{} is far from pi.", pi_);
    return pi_;
  }

 private:
  std::int64_t darts_;
  double pi_ = 0;
};

}  // namespace

extern "C" void gridcube_plugin() {
  cube::programs().add("darts", cube::benchmark_of<Darts>(10'000'000));
}
