#include "gridcube/core/random.hpp"
#include "replay/jitter.hpp"
#include "replay/written_recordings.hpp"

namespace gridcube::test {

const Event barrier{Op::barrier};

double merged_s(const std::vector<std::vector<Events>>& repeats) {
  return replay_of(repeats).summary.number("time_s");
}

TEST(Merge, EachIntervalIsTheLeastOfItsRepeats) {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    Random random(seed, Stream::homes);
    std::vector repeats(3, std::vector<Events>(4));
    std::int64_t expected_ns = 0;
    for (int step = 0; step < 10; ++step) {
      std::int64_t slowest_ns = 0;
      for (int rank = 0; rank < 4; ++rank) {
        std::int64_t least_ns = INT64_MAX;
        for (std::vector<Events>& ranks : repeats) {
          const auto length_ns = static_cast<std::int64_t>(1000 + random() % 1000);
          ranks[rank].push_back({.op = Op::barrier, .cpu_ns = length_ns});
          least_ns = std::min(least_ns, length_ns);
        }
        slowest_ns = std::max(slowest_ns, least_ns);
      }
      expected_ns += slowest_ns;
    }
    EXPECT_EQ(merged_s(repeats), to_seconds(Duration{expected_ns})) << "seed " << seed;
  }
}

TEST(Merge, WorkAfterWildcardsSurvivesTheirOrder) {
  const auto with = [](int first, double noise_s) {
    const auto unpack = [](int from) { return work(from == 1 ? 1 : 10); };
    return std::vector<Events>{
        {work(1 + noise_s), receive_from(first), unpack(first), receive_from(3 - first),
         unpack(3 - first), barrier, work(2 - noise_s)},
        {send_to(0, 0), barrier},
        {send_to(0, 0), barrier}};
  };
  EXPECT_EQ(merged_s({with(1, 0), with(2, 0.5)}), 1 + 11 + 1.5);
}

TEST(Merge, WorkIsNotLostWhereAPollDividesItDifferently) {
  const auto with = [](double before_s) {
    return std::vector<Events>{{work(before_s),
                                {.op = Op::probe, .peer = 1},
                                receive_from(1),
                                work(1),
                                send_to(1, 0),
                                work(10 - before_s),
                                barrier},
                               {send_to(0, 0), receive_from(0), barrier}};
  };
  EXPECT_EQ(merged_s({with(3), with(8)}), 11);
}

TEST(Merge, TasksThatWereDealtDifferentlyKeepTheirTotal) {
  const auto with = [](int first) {
    std::vector<Events> ranks{{send_to(first, 0), send_to(3 - first, 0)}, {}, {}};
    ranks[first] = {receive_from(0), work(1)};
    ranks[3 - first] = {receive_from(0), work(5)};
    return ranks;
  };
  const Record run = replay_of({with(1), with(2)}).summary;
  EXPECT_EQ(std::tuple(run.number("time_s"), run.number("mean_compute_s")), std::tuple(5, 2));
  EXPECT_THAT(run.text("caveats"), HasSubstr("sent different messages"));
}

TEST(Merge, RepeatsMeetAgainAfterSendingDifferentNumbersOfMessages) {
  const auto with = [](int messages, double first_s, double last_s) {
    std::vector<Events> ranks{Events(messages, send_to(1, 0)), Events(messages, receive_from(0))};
    ranks[0].insert(ranks[0].end(), {barrier, work(first_s), barrier});
    ranks[1].insert(ranks[1].end(), {barrier, work(last_s), barrier});
    return ranks;
  };
  // The ranks' noise is evened out, and the total stays.
  EXPECT_NEAR(merged_s({with(1, 1, 1.1), with(2, 1.1, 1)}), 1.05, 1e-9);
}

TEST(Jitter, OnlyAKnownInterruptionIsTakenOut) {
  const auto last_of = [](std::int64_t length_ns, int interruptions) {
    replay::JitterFilter jitter;
    for (int step = 0; step < 8; ++step) jitter.filter({{.op = Op::barrier, .cpu_ns = 40'000}});
    const Event event = jitter.filter({{.op = Op::barrier, .cpu_ns = length_ns}, interruptions});
    return std::tuple(event.cpu_ns, event.excess_ns, jitter.removed_ns());
  };
  EXPECT_EQ(last_of(70'000, 1), std::tuple(40'000, 0, 30'000));
  EXPECT_EQ(last_of(70'000, 0), std::tuple(70'000, 30'000, 0));
  EXPECT_EQ(last_of(9'000'000, 1), std::tuple(9'000'000, 0, 0)) << "that is other work";
}

}  // namespace gridcube::test
