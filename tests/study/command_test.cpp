#include "study/launch_line.hpp"
#include "study/reported_time.hpp"
#include "study/studies.hpp"

namespace gridcube::test {

TEST_F(Study, AFailureAnywhereInACommandFailsItsPoint) {
  write_program("crashes", "exit 3");
  for (const char* command : {"./crashes | tee log", "./crashes | cat | ./crashes",
                              "./crashes; true", "true | ./crashes | true",
                              "true && ./crashes > log", "for i in 1; do ./crashes; true; done"}) {
    EXPECT_EQ(study(fmt::format("command = '{}'{}", command, once)), Counts(0, 0, 1)) << command;
  }
}

TEST_F(Study, NoOperatorTakesTheProgramFromTheLauncher) {
  write_program(
      "app",
      "echo \"$OMPI_COMM_WORLD_RANK$PMI_RANK of $OMPI_COMM_WORLD_SIZE$PMI_SIZE\" | tee -a ranks");
  for (const char* command : {"true && ./app", "true; ./app", "echo | ./app", "A=1 ./app",
                              "(./app)", "./app 2>&1 | tee log", "./app > log"}) {
    EXPECT_EQ(
        study(fmt::format("command = '{}'\nranks = 2\nrepeat = 1", command), "rm -f ranks log"),
        Counts(1, 0, 0));
    EXPECT_EQ(sh("sort ranks").out, "0 of 2\n1 of 2\n") << command;
    if (std::string_view(command).ends_with("log")) {
      EXPECT_EQ(sh("sort log").out, "0 of 2\n1 of 2\n") << command;
    }
  }
}

TEST(LaunchLine, GivesTheRanksTheProgramsAndKeepsTheOutputsHandlingForItself) {
  const auto parts = [](std::string_view line) {
    const study::DividedLine divided = study::divide_line(line);
    return fmt::format("{}[{}]{}", divided.before, divided.on_each_rank, divided.after);
  };
  EXPECT_EQ(parts("./app 'a|b' < in"), "[./app 'a|b' < in]");
  EXPECT_EQ(parts("cd d && ./app >out -n 3 2>&1"), "cd d && [./app -n 3] >out 2>&1");
  EXPECT_EQ(parts("cat in | ./app | grep T | tail -1 > t\n"),
            "[cat in | ./app] | grep T | tail -1 > t");
  EXPECT_EQ(parts("./app > log.$PMIX_RANK"), "[./app > log.$PMIX_RANK]");
  EXPECT_EQ(parts("./app | ./analyse"), "[./app | ./analyse]");
}

TEST(LaunchLine, RefusesWhatCouldHideAFailureOrChangeTheRanks) {
  for (const auto& [line, cause] : {std::pair{"./app || true", "fail unseen"},
                                    {"./app & wait", "fail unseen"},
                                    {"./app && echo; echo", "fail unseen"},
                                    {"mpirun -n 4 ./app", "starts the launcher itself"},
                                    {"./a : -n 2 ./b", "more ranks"},
                                    {"./app > log && grep T log", "every rank would write `log`"},
                                    {" ", "empty"}}) {
    EXPECT_THAT(error_of([line = line] { study::divide_line(line); }), HasSubstr(cause)) << line;
  }
}

TEST_F(Study, AValueStaysTextInAnyQuotes) {
  write_program("app", "printf '%s\\n' \"$@\" >> seen");
  EXPECT_EQ(
      study(fmt::format(
          "command = \"./app '{{b}}' \\\"{{a}}\\\" {{b}}\"\na = '{{b}}'\nb = '$(touch RAN)'{}",
          once)),
      Counts(1, 0, 0));
  EXPECT_EQ(folder.read("seen"), "$(touch RAN)\n{b}\n$(touch RAN)\n");
  EXPECT_THAT(refusal(fmt::format("command = \"sh -c 'echo {{a}}'\"\na = 'x; touch RAN'{}", once)),
              HasSubstr("s.toml:1"));
  EXPECT_THAT(folder.files(), Not(testing::Contains("RAN")));
}

TEST(ReportedTime, TakesTheUnitBesideItsGroup) {
  const auto seconds = [](const char* output, const char* pattern = "Elapsed:? (\\S+)") {
    std::istringstream lines(output);
    return study::reported_time_s(lines, pattern);
  };
  EXPECT_EQ(seconds("Elapsed: 1\nElapsed: 250 ms"), 0.25);
  EXPECT_EQ(seconds("Elapsed: 250ms, done"), 0.25);
  EXPECT_EQ(seconds("Elapsed: 250 milliseconds."), 0.25);
  EXPECT_EQ(seconds("Elapsed: 250 [usec]"), 250e-6);
  EXPECT_EQ(seconds("Elapsed: 1 min 30 s"), 90);
  EXPECT_EQ(seconds("Elapsed: 2 s 40 ms of it in MPI"), 2);
  EXPECT_EQ(seconds("Elapsed: 0:01:30"), 90);
  EXPECT_EQ(seconds("Elapsed: 2.5 on 4 ranks"), 2.5);
  EXPECT_EQ(seconds("Elapsed: 250ms", "Elapsed: ([\\d.]+)"), 0.25);
  EXPECT_EQ(seconds("Time (ms): 250", ": (\\S+)"), 0.25);
  EXPECT_EQ(seconds("elapsed_us=250", "=(\\S+)"), 250e-6);
  EXPECT_EQ(seconds("Time in seconds =   12.5", "= +(\\S+)"), 12.5);
  for (const auto& [output, pattern] :
       {std::pair{"T 1.5", "T (\\d+)"}, {"T 1.5 s", "(\\d+) s"}, {"T 2e-3", "T ([\\d.]+)"}}) {
    EXPECT_THAT(error_of([&, output = output, pattern = pattern] { seconds(output, pattern); }),
                HasSubstr("a part of a number"));
  }
  EXPECT_THAT(error_of([&] { seconds("Elapsed: 0.000"); }), HasSubstr("a time of 0"));
}

// Whether the ranks and their launcher, whose ids are in `pids`, have all ended.
const std::string none_is_left =
    "test -s pids && ! ps -o stat= -p \"$(xargs < pids)\" | grep -qv Z";

TEST_F(Study, ATimeoutEndsAPointWithAllThatItStarted) {
  write_program("hangs", "echo $$ $PPID >> pids; exec sleep 100");
  const Finished run = run_study("command = './hangs | tee log'\nranks = 2\ntimeout = '3s'");
  EXPECT_EQ(counts_of(run), Counts(0, 0, 1));
  EXPECT_THAT(run.err, HasSubstr("timeout of 3 s"));
  EXPECT_EQ(sh(none_is_left).status, 0);
  EXPECT_THAT(
      run_study("run = 'bench pi'\nclock = 'virtual'\nsize = 1e12\nranks = 1\ntimeout = '0.1s'")
          .err,
      HasSubstr("timeout of 100 ms"));
}

TEST_F(Study, IsTheOnlyOneInItsFolderAndEndsItsChildrenWhenStopped) {
  write_program("hangs", "echo $$ $PPID >> pids; exec sleep 100");
  folder.write("s.toml", "command = './hangs'\nranks = 2");
  const Finished run =
      sh("gridcube study s.toml 2>first & until test -s pids || ! kill -0 $!; do sleep 0.05; done\n"
         "gridcube study s.toml; echo $?; kill -TERM $!; wait $!; echo $?\n" +
         none_is_left);
  EXPECT_EQ(run.out, "1\n1\n");
  EXPECT_THAT(run.err, HasSubstr("another study is running"));
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(folder.read("first"),
              AllOf(HasSubstr("1 of 1 points left, 0 failed\n"), HasSubstr("stopped by a signal")));
  EXPECT_EQ(sh("ls s-results/points/*.h5").out, "") << "an interruption is no failure";
}

}  // namespace gridcube::test
