#include "gridcube/core/statistics.hpp"

#include <cmath>

#include "gridcube/core/distribution.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/scaling.hpp"
#include "support/support.hpp"

namespace gridcube::test {

TEST(Statistics, IntervalUsesStudentsTable) {
  const Estimate estimate = estimate_mean(Numbers{1, 2, 3, 4, 5});
  EXPECT_EQ(estimate.mean, 3);
  EXPECT_NEAR(estimate.margin.value(), 2.776 * std::sqrt(0.5), 1e-3);
  EXPECT_FALSE(estimate_mean(Numbers{7}).margin);
}

TEST(Statistics, MedianOfAnEvenCountLiesBetween) { EXPECT_EQ(quantile({9, 1, 4, 2}, 0.5), 3); }

TEST(Scaling, KarpFlattRecoversAmdahlsSerialShare) {
  EXPECT_NEAR(scaling_of({8, 0.1 + 0.9 / 8}, {1, 1}, false).karp_flatt.value(), 0.1, 1e-12);
}

TEST(Distribution, MediansMatchTheirClosedForms) {
  for (const auto& [text, median] : {std::pair{"7", 7.0},
                                     {"uniform(2, 6)", 4.0},
                                     {"exponential(3)", 3 * std::log(2)},
                                     {"lognormal(5, 1)", 5.0},
                                     {"Pareto(2, 1.5)", 2 * std::pow(2, 1 / 1.5)}}) {
    const Distribution distribution = parse_distribution(text, parse_number);
    Random random(1, Stream::test);
    Numbers draws(40'000);
    for (double& draw : draws) draw = distribution.draw(random);
    EXPECT_NEAR(quantile(draws, 0.5) / median, 1, 0.03) << text;
  }
}

}  // namespace gridcube::test
