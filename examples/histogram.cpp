// A node program with an option of its own: a histogram of random numbers, summed bin by bin.
//
//   gridcube bench histogram --plugin build/examples/histogram.so --bins 10,1e5 --clock virtual
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/random.hpp"
#include "gridcube/cube/benchmark.hpp"

namespace {

using namespace gridcube;
using Counts = std::vector<std::int64_t>;

constexpr Parameter bins{"bins", "", "1000", "Of histogram", Parameter::Form::sweep, Unit::number};

Counts count_into(std::int64_t bin_count, std::int64_t first, std::int64_t end) {
  Counts counts(bin_count);
  for (std::int64_t sample = first; sample < end; ++sample) ++counts[mix(sample) % bin_count];
  return counts;
}

class Histogram final : public cube::Trial {
 public:
  explicit Histogram(const cube::Problem& problem)
      : samples_(problem.size), bins_(problem.options.get(bins, whole_in(1, 10'000'000))) {}

  cube::Program run(cube::Node& node) override {
    const std::int64_t first = samples_ * node.id() / node.count();
    const std::int64_t end = samples_ * (node.id() + 1) / node.count();
    Counts counts =
        co_await node.compute(10 * static_cast<double>(end - first), count_into, bins_, first, end);
    counts = co_await node.allreduce_each(std::move(counts), std::plus{});
    if (node.id() == cube::host) counts_ = std::move(counts);
  }

  Value check() override {
    if (counts_ != count_into(bins_, 0, samples_))
      throw run_failed("the histogram is not that of one node.");
    return counts_.front();
  }

 private:
  std::int64_t samples_;
  std::int64_t bins_;
  Counts counts_;
};

}  // namespace

extern "C" void gridcube_plugin() {
  cube::programs().add("histogram", cube::benchmark_of<Histogram>(1'000'000, {&bins}));
}
