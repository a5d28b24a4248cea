// How one command is run: its shell, its streams, its environment and what it leaves behind.
#include "farm/farm_fixture.hpp"

namespace gridcube::test {

TEST_F(Farm, ACommandThatReopensItsStreamsHarmsNoOther) {
  EXPECT_EQ(sh("gridcube farm --journal j " + fault_case("reopens-stdout")).status, 0);
  const Finished output = sh("gridcube output j");
  EXPECT_EQ(output.out, "first\nsecond\na-longer-third-line\nwarning\n");
  EXPECT_EQ(output.err, "warning\n");
}

TEST_F(Farm, LongOutputOnBothStreamsIsWhole) {
  folder.write("list", "seq 200000 | tee /dev/stderr\nprintf 'a\\0b'");
  EXPECT_EQ(sh("gridcube farm list && gridcube output list.db >out 2>err && seq 200000 | cmp - err "
               "&& { seq 200000; printf 'a\\0b'; } | cmp - out")
                .status,
            0);
}

TEST_F(Farm, LinesRunAsInBash) {
  const Finished run = sh(farm_on(2, fault_case("bash-redirect")));
  EXPECT_EQ(farm_counts(run), std::tuple(1, 1, 0));
  EXPECT_THAT(run.err, HasSubstr("1, status 3"));
  EXPECT_EQ(folder.read("one.log") + folder.read("two.log"), "finished\nfinished\n");

  EXPECT_EQ(sh("gridcube farm --journal j " + fault_case("bash-syntax")).status, 0);
  EXPECT_EQ(sh("gridcube output j").out, "sourced\nsubstituted\n1 2 3\n");
}

TEST_F(Farm, BackgroundWorkIsWaitedFor) {
  EXPECT_EQ(sh("gridcube farm " + fault_case("background")).status, 0);
  EXPECT_EQ(folder.read("late.txt"), "finished\n");

  folder.write(
      "list",
      "(sleep 0.2; echo late) & echo early\n"
      "(sleep 0.2; echo a > a) &>/dev/null & true\n"
      "timeout 9 sh -c 'sleep 0.2; echo b > b' &>/dev/null & true\n"
      "cat a b\n"
      "(sleep 0.1; exit 5) & # its job fails\n"
      "setsid sh -c 'until test -e go || ! test -e list; do sleep 0.1; done' &>/dev/null & true");
  const Finished run = sh("gridcube farm list --json; touch go");
  EXPECT_EQ(farm_counts(run), std::tuple(5, 1, 0));
  EXPECT_THAT(run.err, HasSubstr("5, status 5"));
  EXPECT_EQ(sh("gridcube output list.db --id 1").out, "early\nlate\n");
  EXPECT_EQ(sh("gridcube output list.db --id 4").out, "a\nb\n");
}

TEST_F(Farm, AKilledCommandIsNeverDone) {
  folder.write("list",
               "trap 'exit 0' TERM; sleep 86399.3 & wait\n"
               "timeout 1d sleep 86399.3 &>/dev/null & true\n"
               "kill -KILL 0\nexit 124\necho fine");
  const Finished run = sh("gridcube farm list --json --timeout 1s");
  EXPECT_EQ(farm_counts(run), std::tuple(1, 4, 0));
  EXPECT_THAT(run.err,
              AllOf(HasSubstr("1, status 124 (time-out)"),
                    HasSubstr("2, status 124 (time-out of what it left in the background)"),
                    HasSubstr("3, status 137"), HasSubstr("4, status 124: ")));
  EXPECT_EQ(sh("pgrep -f '^sleep 86399.3'").out, "");
}

TEST_F(Farm, OnlyTheLaunchersOwnVariablesGo) {
  const std::string show = "env | grep -E '^(OMPI|PMI|PRTE|HWLOC|MPI_LOCAL)' | sort";
  folder.write("list", (is_open_mpi() ? "mpicc --showme:command\n" : "echo $OMPI_CC\n") + show);
  const std::string users =
      "export OMPI_CC=clang OMPI_MCA_coll_tuned_priority=40 PMIX_MCA_gds=hash; ";
  EXPECT_EQ(farm_counts(sh(users + farm_on(2, "list"))), std::tuple(2, 0, 0));
  EXPECT_EQ(sh("gridcube output list.db --id 1").out, "clang\n");
  const std::string seen = "<(gridcube output list.db --id 2)";
  EXPECT_EQ(sh(fmt::format("{}{} | comm -23 - {}", users, show, seen)).out, "");
  EXPECT_EQ(sh("grep -E 'RANK|WORLD|NAMESPACE|URI|_uri|_pml|HWLOC' " + seen).out, "");
}

}  // namespace gridcube::test
