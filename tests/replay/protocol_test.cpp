// Recordings written event by event, against closed forms. A hop of 100 kB takes 0.1 s.
#include "replay/written_recordings.hpp"

namespace gridcube::test {

constexpr std::int64_t large = 100'000;

TEST(ReplayProtocol, DataMovesOnlyOnceItsReceiveIsPosted) {
  Events sender;
  Events receiver{work(1.2)};
  for (int request = 1; request <= 10; ++request) {
    sender.push_back(send_to(1, large, request));
    receiver.push_back(receive_from(0, request));
  }
  for (int request = 1; request <= 10; ++request) {
    sender.push_back(wait_for(request));
    receiver.push_back(wait_for(request));
  }
  const Record run = replayed({sender, receiver});
  EXPECT_EQ(run.number("time_s"), 2.2);
  // The sender waits for the receiver, and then both for the link.
  EXPECT_EQ(run.number("mean_waiting_s"), 0.6);
  EXPECT_EQ(run.number("mean_transfer_s"), 1);
  EXPECT_EQ(replayed({sender, receiver}, "--eager 100kB").number("time_s"), 1.2);

  std::vector<Events> cube(8);
  cube[0] = {send_to(7, large)};
  cube[7] = {work(0.5), receive_from(0)};
  EXPECT_EQ(replayed(cube).number("time_s"), 0.8);
  const Event bcast{.op = Op::broadcast, .bytes = large};
  EXPECT_EQ(replayed({{bcast}, {work(0.5), bcast}}).number("time_s"), 0.6);
}

TEST(ReplayProtocol, AProbeIsAnsweredByTheRequest) {
  Events receiver;
  for (int round = 0; round < 10; ++round)
    receiver.insert(receiver.end(), {{.op = Op::probe}, receive_from(0)});
  EXPECT_EQ(replayed({Events(10, send_to(1, large)), receiver}).number("time_s"), 1);
}

TEST(ReplayProtocol, ARequestDoesNotOvertakeAnEagerMessage) {
  // If it did, the first receive would take the large message, and the work would begin later.
  EXPECT_EQ(
      replayed({{send_to(1, 4000), send_to(1, large)}, {receive_from(0), work(1), receive_from(0)}})
          .number("time_s"),
      1.104);
}

TEST(ReplayProtocol, ATransferGoesOnDuringWorkAndTimeBlockedInATestIsReported) {
  const auto with = [](Op ending, double work_s) {
    return replayed({{send_to(1, large, 1), work(work_s), wait_for(1)},
                     {receive_from(0, 1), work(work_s), {.op = ending, .request = 1}}});
  };
  EXPECT_EQ(with(Op::wait, 0.3).number("time_s"), 0.3);
  EXPECT_EQ(with(Op::wait, 0.04).number("blocked_in_tests_s"), 0);
  EXPECT_EQ(with(Op::test, 0.04).number("blocked_in_tests_s"), 0.06);
}

TEST(ReplayProtocol, ANonBlockingCollectiveAdvancesOnlyInsideCalls) {
  // Two rounds of 4 ms on four ranks: the first overlaps the work, and the second follows it.
  const Events rank{
      {.op = Op::allreduce, .tag = 8, .request = 1, .bytes = 4000}, work(1), wait_for(1)};
  EXPECT_EQ(
      replayed(std::vector(4, rank), "--algorithm allreduce=recursive_doubling").number("time_s"),
      1.004);
}

TEST(ReplayProtocol, AGetTakesARoundTripAndAPutIsAcknowledged) {
  for (const Op op : {Op::put, Op::get}) {
    const Events origin{{.op = op, .peer = 3, .bytes = large}, work(0.05), {Op::flush}};
    // Two hops of 0.1 s and 1 ms, and two of 1 ms the other way. The target takes no part.
    EXPECT_EQ(replayed({origin, {}, {}, {}}, "--latency 1ms").number("time_s"), 0.204);
  }
}

TEST(ReplayProtocol, PlacementDecidesWhatCrossesTheNetwork) {
  const std::vector<Events> pairs{
      {send_to(1, large)}, {receive_from(0)}, {send_to(3, large)}, {receive_from(2)}};
  const Record together = replayed(pairs, "--ranks-per-node 2");
  EXPECT_EQ(std::tuple(together.number("nodes"), together.number("network_bytes"),
                       together.number("time_s")),
            std::tuple(2, 0, 0));
  const Record apart = replayed(pairs, "--ranks-per-node 2 --placement [0,1,0,1]");
  EXPECT_EQ(std::tuple(apart.number("network_bytes"), apart.number("time_s")),
            std::tuple(2 * large, 0.2));
  EXPECT_THAT(error_of([&] { replayed(pairs, "--ranks-per-node 2 --placement [0,0,0,1]"); }),
              HasSubstr("with 2 each"));
}

TEST(ReplayProtocol, ADeadlockNamesTheCallAndTheEagerLimit) {
  EXPECT_THAT(
      error_of([] {
        replayed({{send_to(1, 32768), receive_from(1)}, {send_to(0, 32768), receive_from(0)}});
      }),
      HasSubstr("rank 1 waits in a send of 32768 B to rank 0 (tag 0), which is above the --eager "
                "limit of 4096 B"));
}

}  // namespace gridcube::test
