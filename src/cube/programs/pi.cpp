#include <cmath>
#include <numbers>

#include "cube/programs/built_in.hpp"
#include "gridcube/cube/kernels.hpp"

namespace gridcube::cube {
namespace {

class Pi : public Trial {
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

 protected:
  std::int64_t panels_;
  double pi_ = 0;
};

// The same sum, of which the host first does a share alone. The nodes' shares of the rest rise
// evenly from 1 - imbalance to 1 + imbalance times the mean.
class Amdahl final : public Pi {
 public:
  explicit Amdahl(const Problem& problem) : Pi(problem), problem_(problem) {}

  Program run(Node& node) override {
    double sum = 0;
    if (node.id() == host) {
      const Stripe serial{0, 1, panels_, first_panel(0)};
      sum = co_await node.compute(serial.operations(), sum_panels, serial);
    }
    const std::int64_t panels = co_await node.broadcast(panels_);
    const Stripe mine{first_panel(node.id()), 1, panels, first_panel(node.id() + 1)};
    const double share = co_await node.compute(mine.operations(), sum_panels, mine);
    const double pi = co_await node.reduce(sum + share, std::plus{});
    if (node.id() == host) pi_ = pi;
  }

 private:
  std::int64_t first_panel(NodeId node) const {
    const double nodes = problem_.nodes;
    if (node == problem_.nodes) return panels_;
    const double before =
        node / nodes * (1 - problem_.imbalance * (nodes - node) / std::max(nodes - 1, 1.0));
    return std::llround(static_cast<double>(panels_) * std::lerp(problem_.serial, 1.0, before));
  }

  Problem problem_;
};

}  // namespace

Benchmark pi_benchmark() { return benchmark_of<Pi>(100'000'000); }

Benchmark amdahl_benchmark() {
  return benchmark_of<Amdahl>(100'000'000, {&parameter::serial, &parameter::imbalance});
}

}  // namespace gridcube::cube
