#include <set>

#include "study/studies.hpp"

namespace gridcube::test {

TEST_F(Study, TimesTheUsersProgramAndRecordsAFailure) {
  folder.write("app",
               "test $1 != 3000 || { echo '<b>bad size'; exit 3; }; echo \"Elapsed: $1ms $2\"");
  folder.write("s.toml",
               "command = 'sh app {size} {word}'\nword = '$(touch pwned)'\nranks = [1, 2, "
               "3]\nscaling = 'weak'\nsize_per_rank = 1e3\n"
               "repeat = 2\ntime_pattern = 'Elapsed: (\\S+)'");
  const Finished run = sh("gridcube study s.toml --out out --json");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(counts_of(run), std::tuple(2, 0, 1));
  EXPECT_THAT(folder.read("out/report.html"),
              AllOf(HasSubstr("&lt;b&gt;bad size"), HasSubstr("<td>2 s</td>")));
  EXPECT_THAT(sh("gridcube export out --table ranks").out, HasSubstr("rank,host,cores"));
  EXPECT_THAT(folder.files(), ElementsAre("app", "out", "s.toml"));
}

TEST_F(Study, NamesTheKeyThatItDoesNotKnow) {
  folder.write("s.toml", "run = 'bench pi'\nranks = [1]\nsise = 5");
  EXPECT_THAT(sh("gridcube study s.toml").err,
              AllOf(HasSubstr("s.toml:3"), HasSubstr("Did you mean `size`?")));
}

TEST_F(Study, AFailedPointAmongManyQuickOnesCostsOnlyItself) {
  folder.write(
      "s.toml",
      "run = 'bench stencil'\nclock = 'virtual'\nranks = 4\nsize = ['9..40', 1, '41..70']");
  const Finished run = sh("gridcube study s.toml --out out --json");
  EXPECT_EQ(counts_of(run), std::tuple(62, 0, 1));
  EXPECT_THAT(run.err, AllOf(HasSubstr("--size 1 "), HasSubstr("cannot be cut")));
}

TEST_F(Study, ItsOwnValuesKeepTheirCommasAndDots) {
  EXPECT_THAT(
      sh("gridcube study --dry-run " + shell_quote(SOURCE_DIR "/tests/samples/study.toml")).out,
      AllOf(HasSubstr("--size 2001"), HasSubstr("--mesh ../meshes/a.dat\n"),
            HasSubstr("--mesh 4,4,2\n")));
}

TEST_F(Study, AcceptsNoKeyThatItWouldIgnore) {
  const std::string pi = "run = 'bench pi'\nclock = 'virtual'\nranks = 1\n";
  const std::string own = "command = 'true'\nranks = 1\nrepeat = 1\n";
  const std::string recorded = "record = 'true'\nranks = 1\nrepeat = 1\n";
  const std::string balanced = "run = 'balance'\nclock = 'virtual'\ntasks = 9\n";
  for (const std::string& text :
       {pi + "repeat = 7", pi + "threads = 2", pi + "launcher = 'srun'", pi + "bytes = 8",
        pi + "inputs = 's.toml'", balanced + "ranks = 4", balanced + "time_scale = 9",
        balanced + "mttr = 9", own + "bandwidth = 9", own + "plugin = 'a.so'",
        recorded + "time_pattern = '(.)'", recorded + "recording = 's.toml'",
        pi + "size = 5\nsize_per_rank = 5"}) {
    EXPECT_THAT(refusal(text),
                testing::ContainsRegex("s.toml:4: .*(has no effect|is unknown here)"))
        << text;
  }
  EXPECT_THAT(refusal("run = 'schedule'\nno_shift = 'no'"), HasSubstr("s.toml:2"));
  EXPECT_THAT(refusal("command = 'true {solver}'\nranks = 1"), HasSubstr("no key fills {solver}"));
  EXPECT_THAT(refusal(own + "[slurm]\ntime = 30"),
              AllOf(HasSubstr("s.toml:5"), HasSubstr("\"30min\"")));
  EXPECT_EQ(study("repeat = 1\nranks = 1\n[[part]]\ncommand = 'true'\n[[part]]\n" + balanced),
            Counts(2, 0, 0))
      << "a key above the parts needs only one that uses it";
}

TEST_F(Study, SweepsListsOfFilesAndOfTruths) {
  folder.write("a.swf", "1 0 0 10 1 -1 -1 1 10 -1 1 1 1 1 1 1 -1 -1\n");
  folder.write("b.swf", "1 0 0 20 1 -1 -1 1 20 -1 1 1 1 1 1 1 -1 -1\n");
  EXPECT_EQ(study("run = 'schedule'\nnodes = 1\nreserved = 1\nnotice = 0\nworkload = ['a.swf', "
                  "'b.swf']\nno_shift = [true, false]"),
            Counts(4, 0, 0));
  std::set<std::pair<double, int>> seen;
  for (const auto& run : runs()) seen.emplace(run["makespan_s"], run["shifting"]);
  EXPECT_EQ(seen, (std::set<std::pair<double, int>>{{10, 0}, {10, 1}, {20, 0}, {20, 1}}));
}

}  // namespace gridcube::test
