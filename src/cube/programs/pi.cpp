#include <cmath>
#include <numbers>

#include "cube/programs/built_in.hpp"
#include "gridcube/cube/kernels.hpp"

namespace gridcube::cube {
namespace {

class Pi final : public Trial {
 public:
  explicit Pi(const Problem& problem) : panels_(problem.size) {}

  Program run(Node& node) override {
    const std::int64_t panels = co_await node.broadcast(panels_);
    const Stripe mine{node.id(), node.count(), panels};
    const double share = co_await node.compute(mine.operations(), sum_panels, mine);
    const double pi = co_await node.reduce(share, std::plus{});
    if (node.id() == host) pi_ = pi;
  }

  Value check() override {
    // The midpoint rule is too high by 1 / (12 n^2), and the next term falls with n^6.
    const auto panels = static_cast<double>(panels_);
    const double error = pi_ - std::numbers::pi - 1 / (12 * panels * panels);
    if (!(std::abs(error) <= 1e-13 + 0.03 * std::pow(panels, -6))) {
      throw run_failed("pi came out as {}, which is wrong by {}.", pi_, error);
    }
    return pi_;
  }

 private:
  std::int64_t panels_;
  double pi_ = 0;
};

}  // namespace

Benchmark pi_benchmark() { return benchmark_of<Pi>(100'000'000); }

}  // namespace gridcube::cube
