#include "runtime/mpi_benchmark.hpp"

#include "support/support.hpp"

namespace gridcube::test {

TEST(MpiBenchmarkOnRanks, TimesEachCallWithinTheTimeThatItTook) {
  if (world().size() == 1) GTEST_SKIP() << "needs a launcher";
  for (std::size_t index = 0; index < mpi_benchmark_names.size(); ++index) {
    SCOPED_TRACE(mpi_benchmark_names[index]);
    // The last rank of three or more sits out.
    const MpiTiming timing = time_mpi_benchmark(world(), static_cast<MpiBenchmark>(index),
                                                std::max(2, world().size() - 1), 20'000, 3);
    if (!world().is_root()) continue;
    EXPECT_EQ(timing.calls, 3);
    EXPECT_GT(timing.call, Duration{});
    EXPECT_LT(timing.call * timing.calls, timing.wall);
  }
}

TEST(MpiBenchmarkOnRanks, ChoosesHowManyCallsToMake) {
  if (world().size() == 1) GTEST_SKIP() << "needs a launcher";
  const MpiTiming timing = time_mpi_benchmark(world(), MpiBenchmark::pingpong, 2, 0, {});
  if (!world().is_root()) return;
  EXPECT_GE(timing.calls, 4);
  EXPECT_LT(2 * timing.call * timing.calls, timing.wall);
}

TEST(MpiBenchmarkOnRanks, RefusesWhatItCannotTimeOnEveryRank) {
  using testing::HasSubstr;
  const int all = world().size();
  const auto refusal = [](MpiBenchmark benchmark, int ranks, std::int64_t bytes) {
    return error_of([&] { time_mpi_benchmark(world(), benchmark, ranks, bytes, 1); });
  };
  EXPECT_THAT(refusal(MpiBenchmark::pingpong, 1, 8), HasSubstr("two ranks or more"));
  EXPECT_THAT(refusal(MpiBenchmark::bcast, all + 1, 8), HasSubstr("started"));
  if (world().mpi_library().empty()) {
    EXPECT_THAT(refusal(MpiBenchmark::barrier, 1, 0), HasSubstr("needs a launcher"));
    return;
  }
  EXPECT_THAT(refusal(MpiBenchmark::allreduce, all, 6), HasSubstr("multiple of 4"));
  EXPECT_THAT(refusal(MpiBenchmark::bcast, all, std::int64_t{1} << 31), HasSubstr("1 GiB"));
}

}  // namespace gridcube::test
