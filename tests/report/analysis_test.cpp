#include <algorithm>
#include <numeric>

#include "gridcube/report/scaling_analysis.hpp"
#include "support/support.hpp"

namespace gridcube::test {

using namespace report;

template <class Law>
std::vector<ScalingPoint> points_by(const Numbers& counts, Law time_s, bool weak = false) {
  const double least = std::ranges::min(counts);
  std::vector<ScalingPoint> points;
  for (const double nodes : counts)
    points.push_back({nodes,
                      {time_s(nodes)},
                      false,
                      scaling_of({nodes, time_s(nodes)}, {least, time_s(least)}, weak)});
  return points;
}

TEST(Analysis, AProgramThatSlowsDownHasNoFit) {
  EXPECT_FALSE(
      analyse_scaling(points_by({1, 2, 4, 8}, [](double nodes) { return nodes; }), false, 0.7).fit);
}

TEST(Analysis, RecoversAmdahlsLawFromTheSmallestCountAndIgnoresOversubscribedPoints) {
  auto points = points_by({16, 4, 8, 64}, [](double nodes) { return 0.1 + 0.9 / (nodes / 4); });
  points.push_back({128, {50}, true});
  const ScalingAnalysis analysis = analyse_scaling(points, false, 0.7);
  EXPECT_EQ(analysis.baseline, 4);
  EXPECT_NEAR(analysis.fit.value().serial, 0.1, 1e-12);
  EXPECT_NEAR(analysis.fit.value().misfit, 0, 1e-12);
  EXPECT_EQ(analysis.efficient_up_to, 16);
  EXPECT_FALSE(analysis.points.back().scaling);
}

TEST(Analysis, ALimitBeyondTheDataIsAnExtrapolation) {
  const ScalingAnalysis analysis = analyse_scaling(
      points_by({1, 2, 4}, [](double nodes) { return 0.01 + 0.99 / nodes; }), false, 0.5);
  EXPECT_FALSE(analysis.efficient_up_to);
  EXPECT_NEAR(analysis.extrapolated_limit.value(), 101, 1e-6);
}

TEST(Analysis, RecoversGustafsonsLaw) {
  const ScalingAnalysis analysis = analyse_scaling(
      points_by(
          {1, 4, 32}, [](double nodes) { return nodes / (nodes - 0.2 * (nodes - 1)); }, true),
      true, 0.7);
  EXPECT_NEAR(analysis.fit.value().serial, 0.2, 1e-12);
  EXPECT_NEAR(analysis.points[1].scaling.value().efficiency, 0.85, 1e-12);
}

TEST(Analysis, MediansIntervalIsThatOfTheSignTestsTable) {
  Numbers values(20);
  std::iota(values.begin(), values.end(), 1);
  const Median median = estimate_median(values);
  EXPECT_EQ(std::tuple(median.low, median.median, median.high), std::tuple(6, 10.5, 15));
  EXPECT_NEAR(median.confidence, 0.9586, 1e-4);
  EXPECT_NEAR(estimate_median({3, 1, 2}).confidence, 0.75, 1e-12);
}

}  // namespace gridcube::test
