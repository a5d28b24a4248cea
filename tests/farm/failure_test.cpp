// Commands that fail, ranks that fail, and farms that are cut short.
#include "farm/farm_fixture.hpp"

namespace gridcube::test {

TEST_F(Farm, ARankThatFailsEverythingIsSetAsideAndNamed) {
  for (const char* policy : {"adaptive", "central", "stealing", "hierarchical"}) {
    const Finished run = sh(farm_on(
        4, fmt::format("--template 'test $GRIDCUBE_RANK != 2 || exit 127; sleep 0.05; echo {{}}' "
                       "--range 1..100 --retries 3 --policy {0} --journal {0}",
                       policy)));
    EXPECT_EQ(farm_counts(run), std::tuple(100, 0, 0)) << policy;
    EXPECT_THAT(run.err, testing::ContainsRegex("^Set aside: rank 2 on [^\n]*\n$")) << policy;
    EXPECT_EQ(sh(fmt::format("gridcube output {}", policy)).out, sh("seq 100").out);
  }
}

TEST_F(Farm, WithoutRetriesABrokenRankStillTakesFew) {
  const Finished run = sh(farm_on(
      4, "--template 'test $GRIDCUBE_RANK != 0 || exit 127; sleep 0.05; : {}' --range 1..100"));
  // Three, and one each time that the successes have doubled from 8.
  EXPECT_THAT(std::get<1>(farm_counts(run)), AllOf(testing::Ge(3), testing::Le(7)));
  EXPECT_THAT(run.err, HasSubstr("Set aside: rank 0 on"));
}

TEST_F(Farm, AListThatAllFailsEndsAndEachRetryGoesToAnotherRank) {
  const Finished run = sh(farm_on(
      3,
      "--template 'echo $GRIDCUBE_RANK >> ranks-{}; exit 9' --range 1..60 --retries 2 --out r.h5"));
  EXPECT_EQ(farm_counts(run), std::tuple(0, 60, 0));
  EXPECT_THAT(run.err, AllOf(HasSubstr("\n1, status 9"), Not(HasSubstr("Set aside"))));
  EXPECT_EQ(sh("for file in ranks-*; do uniq $file; done | wc -l").out, "180\n");
  EXPECT_EQ(sh("gridcube export r.h5 --table tasks | grep -c ',9,3$'").out, "60\n");
}

TEST_F(Farm, ALoneRankRetriesItself) {
  EXPECT_EQ(farm_counts(sh("gridcube farm --json --template '((GRIDCUBE_TRY > {}))' --range 0..9 "
                           "--retries 4")),
            std::tuple(5, 5, 0));
}

TEST_F(Farm, MaxFailuresStartsNoMoreAndLetsRunningCommandsEnd) {
  const Finished alone =
      sh("gridcube farm --template 'echo {} >> ran; (({} % 2))' --range 1..100 --max-failures 2");
  EXPECT_EQ(alone.status, 1);
  EXPECT_THAT(alone.err, AllOf(HasSubstr("2 of the commands failed"), HasSubstr("\n2, status 1")));
  EXPECT_EQ(sh("grep -c '[02468]$' ran").out, "2\n");

  folder.write("list",
               "touch began; sleep 1; echo slow\n" +
                   sh("yes 'until test -e began; do sleep 0.01; done; false' | head -500").out);
  const Finished run = sh(farm_on(3, "list --max-failures 1 --policy central"));
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, testing::ContainsRegex("--max-failures has left 49[89] unfinished"));
  EXPECT_EQ(sh("gridcube output list.db").out, "slow\n");
}

class FarmKiller : public Farm {
 protected:
  // Resumes until a farm gets to its end.
  void expect_only_line_2_to_fail(int ranks, const std::string& list, const std::string& output) {
    Finished run;
    for (int round = 0; round < 5 && !run.out.starts_with('{'); ++round)
      run = sh(farm_on(ranks, list + " --journal j"));
    EXPECT_EQ(std::get<1>(farm_counts(run)), 1);
    EXPECT_THAT(run.err, HasSubstr("\n2, killed its rank"));
    EXPECT_EQ(sh("gridcube output j").out, output);
    EXPECT_EQ(std::get<0>(farm_counts(sh(farm_on(ranks, list + " --journal j")))), 0);
  }
};

TEST_F(FarmKiller, IsFailedByNameAndTheRestFinish) {
  expect_only_line_2_to_fail(3, fault_case("kills-its-rank"),
                             "before\nafter-1\nafter-2\nafter-3\n");
}

TEST_F(FarmKiller, IsNotExcusedByItsOwnTerm) {
  folder.write("list", "echo a\necho last words; sleep 0.1; kill $PPID; sleep 9\necho b");
  expect_only_line_2_to_fail(1, "list", "a\nlast words\nb\n");
}

TEST_F(FarmKiller, IsToldFromTheOthersWhenAllRanksDieAtOnce) {
  folder.write(
      "list",
      "sleep 1; echo a\nsleep 0.3; kill -KILL $(pgrep -P $(ps -o ppid= $PPID))\nsleep 1; echo b");
  expect_only_line_2_to_fail(3, "list", "a\nb\n");
}

TEST_F(Farm, ASignalLosesNoFinishedCommandAndBlamesNoRunningOne) {
  folder.write("list",
               "echo 1 | tee -a ran\necho 2 | tee -a ran\ntrap 'exit 0' TERM; touch began; until "
               "test -e go; "
               "do sleep 0.01; done; echo 3");
  for (const char* signal : {"INT", "TERM", "USR1"}) {
    // Job control, since a shell without it makes its background jobs ignore INT.
    const Finished run =
        sh(fmt::format("set -m; rm -rf list.db* ran go\nfor round in 1 2 3; do rm -f began; "
                       "gridcube farm list >&2 & "
                       "until test -e began || ! kill -0 $!; do :; done; kill -{} $!; wait; "
                       "gridcube output list.db; done\n"
                       "touch go; gridcube farm list >&2; gridcube output list.db; cat ran",
                       signal));
    EXPECT_EQ(run.out, "1\n2\n1\n2\n1\n2\n1\n2\n3\n1\n2\n") << signal << run.err;
  }
}

}  // namespace gridcube::test
