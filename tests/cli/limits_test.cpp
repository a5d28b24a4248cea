#include "cli/shell.hpp"

namespace gridcube::test {

class Limits : public Shell {
 protected:
  // Within a gigabyte and ten seconds of CPU time, with one message and no result file.
  void expect_refused(const std::string& arguments, int status, const std::string& message) {
    const Finished run = sh("ulimit -t 10 -d 1000000; gridcube " + arguments);
    EXPECT_EQ(run.status, status) << arguments;
    EXPECT_EQ(run.messages(), 1) << run.err;
    EXPECT_THAT(run.err, HasSubstr(message));
    EXPECT_EQ(sh("ls -A | grep -E '.h5$|.part$'").out, "");
  }

  void SetUp() override {
    if (sh("ulimit -d 1000000; gridcube --version").status != 0)
      GTEST_SKIP() << "a sanitizer cannot start under a cap on memory";
  }
};

TEST_F(Limits, ARunThatCannotFitSaysSoBeforeItStarts) {
  sh("(echo latest,duration,nodes,jobs; yes 9,1,1,100000 | head -900) > requests.csv");
  for (const char* arguments :
       {"balance --clock virtual --tasks 10,1e8",
        "balance --clock virtual --tasks 4e6 --policy none,ideal,central",
        "balance --clock virtual --grid 4/1000/1000", "bench pi --clock virtual --nodes 1,4e6",
        "bench exchange --clock virtual --nodes 2^20", "bench stencil --size 1e11",
        "schedule --jobs 1e7", "schedule --requests requests.csv --nodes 4"})
    expect_refused(arguments, 1, "of memory here, but there is room for 1.024 GB");
}

TEST_F(Limits, NumbersOutOfRangeAreRefusedInAnyPointOfASweep) {
  // The first point of each would outlast the cap.
  const std::string balance =
      "balance --clock virtual --grid 1/1/9 --mtbf 1e6 --heartbeat 1ms --tasks 1e5 ";
  expect_refused(balance + "--load 0.5,nan", 2, "--load: `nan` is not a number");
  expect_refused(balance + "--grid-latency 1ms,4e9", 2, "--grid-latency: `4e9` is past the limit");
  expect_refused(balance + "--policy none,ideal", 2, "`ideal` places all tasks beforehand");
  expect_refused("schedule --jobs 1e6 --load 2 --reserved 0.9 --flexibility 4,-1", 2,
                 "--flexibility");
  expect_refused("bench pi --clock virtual --size 1e12,1e99", 2, "--size");
  expect_refused("bench pi --clock virtual --seed 1..1e9", 2, "more than 100000");
}

TEST_F(Limits, FilesThatAreTooMuchAreRefused) {
  sh("yes '' | head -c 40M | gzip > bomb.swf.gz; cp bomb.swf.gz bomb.json.gz; printf '%2000000s' x "
     "> long.swf\n"
     "(printf 'a.%.0s' {1..200000}; echo a = 1) > deep.toml; : > empty.toml");
  expect_refused("schedule --workload bomb.swf.gz", 2, "unpacks to over 200 times its size");
  expect_refused("schedule --workload bomb.json.gz", 2, "unpacks to over 200 times its size");
  expect_refused("schedule --workload long.swf", 2, "long.swf:1: the line is longer");
  expect_refused("balance deep.toml", 2, "deep.toml:1: a key has more than");
  expect_refused("balance empty.toml", 2, "empty.toml is empty");
  expect_refused("balance --workload <(echo instructions; echo 1)", 2, "is a pipe");
}

}  // namespace gridcube::test
