// Tasks near the clock's nanosecond give right figures, or none.
#include "balance/balance_runs.hpp"

namespace gridcube::test {

std::string error_at_a_gigahertz(const std::string& options) {
  return error_of([&] { virtual_balance("--speed 1e9 " + options); });
}

TEST(Rounding, RefusesARunWhoseFiguresItWouldSpoil) {
  const Scratch scratch;
  // The long task hides the others in the busy time, but not in the tail of the responses.
  std::string mixed = "submit,instructions\n1,1e9\n";
  for (int task = 0; task < 1000; ++task) mixed += "0,0.4\n";
  for (const std::string& options :
       Texts{"--workload " + case_file("faults/tiny-tasks.csv"),
             "--grid 1/1/1 --policy ideal --workload " + case_file("faults/tiny-tasks.csv"),
             "--grid 1/1/1 --workload " + scratch.write("mixed.csv", mixed).string(),
             "--instructions 1.4", "--instructions 0.6 --policy ideal", "--instructions 100.4"}) {
    EXPECT_THAT(error_at_a_gigahertz(options), HasSubstr("steps of 1 ns")) << options;
  }
}

TEST(Rounding, SeesASpeedThatChangesDuringTheRun) {
  EXPECT_THAT(error_of([] { runs_with(event("0", "speed", "0", "speed = 1e12"), "--grid 1/1/2"); }),
              HasSubstr("steps of 1 ns"));
}

TEST(Rounding, AllowsWhatItLeavesRight) {
  for (const char* instructions : {"0", "2", "uniform(17, 51)", "exponential(1000)"})
    EXPECT_EQ(error_at_a_gigahertz(fmt::format("--instructions {}", instructions)), "no error")
        << instructions;
  const auto runs = virtual_balance("--grid 1/1/1 --speed 1e9 --tasks 5 --instructions 1");
  EXPECT_EQ(runs.at(0).summary.number("makespan_s"), 5e-9);
}

}  // namespace gridcube::test
