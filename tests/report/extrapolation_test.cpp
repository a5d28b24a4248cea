#include "gridcube/report/extrapolation.hpp"

#include <cmath>

#include "cli/shell.hpp"
#include "gridcube/core/random.hpp"

namespace gridcube::test {

using report::Extrapolation;
using report::TimeAtCount;

TimeAtCount halo_and_tree(double ranks) {
  return {ranks, 0.02 + 100 / ranks, 3 / std::pow(ranks, 2.0 / 3), 0.01 * std::log2(ranks)};
}

TEST(Extrapolating, EachPartFollowsItsOwnLaw) {
  std::vector<TimeAtCount> known;
  for (const double ranks : {2, 4, 8, 16, 32, 64}) known.push_back(halo_and_tree(ranks));
  const Extrapolation extrapolation(known, false);
  const auto [parts, low_s, high_s] = extrapolation.at(512);
  EXPECT_NEAR(parts.time_s(), halo_and_tree(512).time_s(), 0.1 * parts.time_s());
  EXPECT_THAT(halo_and_tree(512).time_s(), AllOf(testing::Gt(low_s), testing::Lt(high_s)));
  double exact = 64;
  while (extrapolation.efficiency(exact + 1, halo_and_tree(exact + 1).time_s()) >= 0.7) ++exact;
  const Extrapolation::Limit limit = extrapolation.limit_of(0.7);
  EXPECT_THAT(exact, AllOf(testing::Ge(limit.least.value()), testing::Le(limit.most.value())));
}

TEST(Extrapolating, TheIntervalHoldsTheTruthDespiteNoise) {
  int held = 0;
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    Random random(seed, Stream::homes);
    std::vector<TimeAtCount> known;
    for (const double ranks : {4, 8, 16, 32, 64})
      known.emplace_back(halo_and_tree(ranks)).compute_s *=
          0.97 + 0.06 * static_cast<double>(random() % 1000) / 1000;
    const auto [parts, low_s, high_s] = Extrapolation(known, false).at(256);
    held += low_s < halo_and_tree(256).time_s() && halo_and_tree(256).time_s() < high_s ? 1 : 0;
  }
  EXPECT_GE(held, 90);
}

TEST_F(Shell, AnExtrapolationIsLabelledAndNeverFitsWhatScoresIt) {
  ASSERT_EQ(
      sh("gridcube bench amdahl --clock virtual --nodes 1,2,4,8,16,64 --serial 0.01 --out r.h5")
          .status,
      0);
  const auto beyond = sh("gridcube extrapolate r.h5 --up-to 16 --json").json();
  ASSERT_EQ(beyond.size(), 1);
  EXPECT_EQ(
      std::tuple(beyond[0]["extrapolated"], beyond[0]["fitted_up_to"], beyond[0]["processes"]),
      std::tuple(true, 16, 64));
  EXPECT_NEAR(beyond[0]["error"], 0, 0.05);
  // Amdahl's law has 70% at 43.
  EXPECT_NEAR(beyond[0]["efficient_up_to"], 43, 5);
  EXPECT_THAT(sh("gridcube extrapolate r.h5").out, testing::StartsWith("Extrapolation"));
  EXPECT_THAT(sh("gridcube extrapolate r.h5 --ranks 1e6").err,
              HasSubstr("reaches from 65 to 1024"));
  EXPECT_THAT(sh("gridcube extrapolate r.h5 --up-to 4").err, HasSubstr("on 4 rank counts"));
}

}  // namespace gridcube::test
