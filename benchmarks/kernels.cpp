// Our pi and sort kernels beside the plain code, in turn, on one core and the wall clock.
#include "gridcube/cube/kernels.hpp"

#include <algorithm>

#include "gridcube/core/random.hpp"
#include "gridcube/core/statistics.hpp"
#include "gridcube/core/time.hpp"

namespace {

using namespace gridcube;

[[gnu::noinline, gnu::hot]] double plain_pi(std::int64_t panels) {
  const double width = 1 / static_cast<double>(panels);
  double heights = 0;
  for (std::int64_t panel = 0; panel < panels; ++panel) {
    const double x = (static_cast<double>(panel) + 0.5) * width;
    heights += 4 / (1 + x * x);
  }
  return heights * width;
}

template <class Action>
double seconds_for(Action action) {
  const Duration start = real_now();
  action();
  return to_seconds(real_now() - start);
}

// Each of `ours` and `plain` runs once and returns its seconds.
template <class Ours, class Plain>
void compare(std::string_view work, std::string_view peer, Ours ours, Plain plain) {
  std::vector<double> our_times;
  std::vector<double> plain_times;
  for (int repeat = 0; repeat < 7; ++repeat) {
    our_times.push_back(ours());
    plain_times.push_back(plain());
  }
  const double our_time = quantile(our_times, 0.5);
  const double plain_time = quantile(plain_times, 0.5);
  fmt::print("{}: {:.4f} s; {}: {:.4f} s; {:.1f} times as fast\n", work, our_time, peer, plain_time,
             plain_time / our_time);
}

}  // namespace

int main() {
  // Volatile, or the compiler would run the plain loop only once.
  const volatile std::int64_t panels = 100'000'000;
  double our_pi = 0;
  volatile double their_pi = 0;
  compare(
      "pi, 1e8 panels", "scalar loop",
      [&] { return seconds_for([&] {
              our_pi = cube::sum_panels({0, 1, panels});
            }); },
      [&] { return seconds_for([&] { their_pi = plain_pi(panels); }); });

  std::vector<cube::Key> input(1 << 22);
  for (std::size_t i = 0; i < input.size(); ++i) input[i] = static_cast<cube::Key>(mix(i) >> 32);
  std::vector<cube::Key> ours;
  std::vector<cube::Key> theirs;
  compare(
      "sort, 2^22 keys", "std::stable_sort",
      [&] { return seconds_for([&keys = ours = input] { cube::sort_keys(keys); }); },
      [&] {
        return seconds_for(
            [&keys = theirs = input] { std::stable_sort(keys.begin(), keys.end()); });
      });
  return ours == theirs && std::abs(our_pi - their_pi) < 1e-9 ? 0 : 1;
}
