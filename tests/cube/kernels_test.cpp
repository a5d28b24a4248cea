#include "gridcube/cube/kernels.hpp"

#include <algorithm>
#include <numbers>

#include "gridcube/core/random.hpp"
#include "support/support.hpp"

namespace gridcube::test {

using namespace cube;

TEST(PiKernel, MatchesThePlainSumOnAnyStripe) {
  for (const Stripe stripe :
       {Stripe{0, 1, 1}, {0, 1, 33}, {2, 7, 1000}, {5, 3, 200'001}, {9, 10, 4}}) {
    long double expected = 0;
    for (std::int64_t panel = stripe.first; panel < stripe.panels; panel += stripe.stride) {
      const long double x = (panel + 0.5L) / stripe.panels;
      expected += 4 / (1 + x * x) / stripe.panels;
    }
    EXPECT_NEAR(sum_panels(stripe), static_cast<double>(expected), 1e-14);
  }
}

TEST(PiKernel, IsAccurateAtAHundredMillionPanels) {
  EXPECT_NEAR(sum_panels({0, 1, 100'000'000}), std::numbers::pi, 1e-14);
}

// With many repeats, and with the key that pads vectors.
std::vector<Key> awkward_keys(Random& random, std::size_t count) {
  std::vector<Key> keys(count);
  const std::uint64_t spread = std::uint64_t{1} << (1 + random.below(32));
  for (Key& key : keys) key = static_cast<Key>(UINT32_MAX - random.below(spread));
  return keys;
}

TEST(SortKernel, AgreesWithTheStandardSortAtEverySmallSize) {
  Random random(1, Stream::test);
  for (std::size_t count = 0; count < 600; ++count) {
    std::vector<Key> keys = awkward_keys(random, count);
    std::vector<Key> expected = keys;
    std::ranges::sort(expected);
    sort_keys(keys);
    ASSERT_EQ(keys, expected) << count;
  }
}

TEST(SortKernel, MergesRunsOfAnyTwoLengths) {
  Random random(2, Stream::test);
  for (std::size_t lengths = 0; lengths < 2500; ++lengths) {
    std::array runs{awkward_keys(random, lengths / 50), awkward_keys(random, lengths % 50)};
    for (auto& run : runs) std::ranges::sort(run);
    std::vector<Key> expected;
    std::ranges::merge(runs[0], runs[1], std::back_inserter(expected));
    std::vector<Key> merged(expected.size());
    merge_keys(runs[0], runs[1], merged.data());
    ASSERT_EQ(merged, expected) << lengths;
  }
}

}  // namespace gridcube::test
