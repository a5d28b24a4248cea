#include "replay/written_recordings.hpp"

namespace gridcube::test {

const Event region_begins{.op = Op::mark, .tag = 1};
const Event region_ends{.op = Op::mark};

TEST(Region, AMessageThatCrossesItsEdgeIsKeptWhole) {
  const std::vector<Events> ranks{
      {send_to(1, 50'000), work(7), send_to(1, 100'000), region_begins, work(1), region_ends,
       work(9)},
      {receive_from(0), region_begins, receive_from(0), work(2), region_ends}};
  const Record marked = replayed(ranks);
  EXPECT_EQ(std::tuple(marked.number("time_s"), marked.number("point_to_point_bytes"),
                       marked.number("left_out_s"), marked.text("region")),
            std::tuple(2.1, 100'000, 16, "marked"));
  EXPECT_EQ(replayed(ranks, "--region whole").number("time_s"), 17.15);
}

TEST(Region, SeveralAreJoinedAndOneThatOnlyEndsBeganWithTheProgram) {
  EXPECT_EQ(replayed({{work(1), region_ends, work(2), region_begins, work(4), region_ends, work(8),
                       region_begins, work(16)}})
                .number("time_s"),
            20);
  EXPECT_EQ(replayed({{work(1), region_ends, work(2)}}).number("time_s"), 1);
  EXPECT_THAT(error_of([] {
                replayed({{region_begins}, {}});
              }),
              HasSubstr("rank 1 did not call MPI_Pcontrol"));
  EXPECT_THAT(error_of([] { replayed({{}}, "--region marked"); }), HasSubstr("did not call"));
}

// Start-up has many small broadcasts, and a checkpoint longer than all the steps comes halfway.
Events run_of_steps(int steps) {
  Events events(50, {.op = Op::broadcast, .cpu_ns = 1000});
  events.insert(events.end(), {work(30), {Op::barrier}});
  for (int step = 0; step < steps; ++step) {
    events.insert(events.end(), {work(1), {Op::allreduce}});
    if (step == 5) events.insert(events.end(), {work(100), {Op::gather}});
  }
  events.insert(events.end(), {work(20), {Op::reduce}});
  return events;
}

TEST(Region, TheMainLoopIsWhatRepeatsAndTakesTheTime) {
  EXPECT_EQ(replayed({run_of_steps(12), run_of_steps(12)}, "--region loop").number("time_s"), 112);
  EXPECT_THAT(error_of([] { replayed({{work(1)}}, "--region loop"); }), HasSubstr("--startup"));
}

TEST(Region, AllRanksAgreeOnWhereTheLoopBegins) {
  // Only on the first rank is the last step of the start-up as long as those of the loop.
  std::vector<Events> ranks;
  for (const double before_s : {1, 9, 9}) {
    Events& events = ranks.emplace_back(Events{work(before_s), {Op::barrier}});
    for (int step = 0; step < 20; ++step) events.insert(events.end(), {work(1), {Op::barrier}});
  }
  const Record run = replayed(ranks, "--region loop");
  EXPECT_EQ(std::tuple(run.number("time_s"), run.number("load_balance")), std::tuple(20, 1));
}

TEST(Region, ARunOfNoStepsIsLeftOutEvenWhereTheStepsCallNoMpi) {
  const Scratch scratch;
  const auto beyond = [&](const Events& run, const Events& startup) {
    return replayed({run}, "--startup " + write_events(scratch.path() / "0.h5", {startup}))
        .number("time_s");
  };
  EXPECT_EQ(beyond(run_of_steps(12), run_of_steps(0)), 112);
  const auto silent = [](double steps_s) {
    return Events{work(3), {Op::barrier}, work(2 + steps_s), {Op::barrier}, work(1)};
  };
  EXPECT_NEAR(beyond(silent(5), silent(0)), 5, 1e-9);
  // Its start-up went another way, so only its time can be taken off.
  EXPECT_NEAR(beyond(run_of_steps(12), {{Op::scan}, work(50)}), 112 + 50e-6, 1e-8);
  EXPECT_THAT(error_of([&] { beyond(silent(0), silent(5)); }), HasSubstr("swapped"));
}

}  // namespace gridcube::test
