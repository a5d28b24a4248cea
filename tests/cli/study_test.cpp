#include "cli/shell.hpp"

namespace gridcube::test {

std::tuple<int, int, int> study_counts(const Finished& run) {
  const auto counts = nlohmann::json::parse(run.out);
  return {counts["done"], counts["resumed"], counts["failed"]};
}

TEST_F(Shell, AStudyResumesAndRunsOnlyWhatChanged) {
  const auto study = [&](const char* seeds) {
    folder.write(
        "s.toml",
        fmt::format(
            "run = 'balance'\nclock = 'virtual'\ngrid = '1/1/2'\nworkload = 't.csv'\nseed = '{}'",
            seeds));
    return study_counts(sh("gridcube study s.toml --out out --json"));
  };
  folder.write("t.csv", "instructions\n5\n");
  EXPECT_EQ(study("1..3"), std::tuple(3, 0, 0));
  EXPECT_EQ(study("2..5"), std::tuple(2, 2, 0));
  EXPECT_EQ(sh("gridcube export out --format json").json().size(), 8) << "seed 1 is left out";
  EXPECT_EQ(study("1"), std::tuple(0, 1, 0));
  folder.write("t.csv", "instructions\n6\n");
  EXPECT_EQ(study("1"), std::tuple(1, 0, 0));
}

TEST_F(Shell, AStudyTimesTheUsersProgramAndRecordsAFailure) {
  folder.write("app",
               "test $1 != 3000 || { echo '<b>bad size'; exit 3; }; echo \"Elapsed: $1ms $2\"");
  folder.write("s.toml",
               "command = 'sh app {size} {word}'\nword = '$(touch pwned)'\nranks = [1, 2, "
               "3]\nscaling = 'weak'\nsize_per_rank = 1e3\n"
               "repeat = 2\ntime_pattern = 'Elapsed: (\\S+)'");
  const Finished run = sh("gridcube study s.toml --out out --json");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(study_counts(run), std::tuple(2, 0, 1));
  EXPECT_THAT(folder.read("out/report.html"),
              AllOf(HasSubstr("&lt;b&gt;bad size"), HasSubstr("<td>2 s</td>")));
  EXPECT_THAT(sh("gridcube export out --table ranks").out, HasSubstr("rank,host,cores"));
  EXPECT_THAT(folder.files(), ElementsAre("app", "out", "s.toml"));
}

TEST_F(Shell, AStudyNamesTheKeyThatItDoesNotKnow) {
  folder.write("s.toml", "run = 'bench pi'\nranks = [1]\nsise = 5");
  EXPECT_THAT(sh("gridcube study s.toml").err,
              AllOf(HasSubstr("s.toml:3"), HasSubstr("Did you mean `size`?")));
}

TEST_F(Shell, TheWarningSignalSavesTheRunsThatHaveEnded) {
  const Finished run =
      sh("mpirun --oversubscribe -n 3 gridcube balance --tasks 9 --time-scale 1e5,1 --out r.h5 &\n"
         "until compgen -G '.gridcube-*' || ! kill -0 $!; do sleep 0.05; done; sleep 2; kill -USR1 "
         "$!; wait $!");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.messages(), 1) << run.err;
  EXPECT_EQ(sh("gridcube export r.h5 --format json").json().size(), 2);
}

TEST_F(Shell, ExportsAreValidForExtrapAndPerfetto) {
  const auto points = sh("gridcube bench pi --size 1e3 --nodes 1,4 --clock virtual --out a.h5 >&2; "
                         "gridcube export a.h5 --format extrap")
                          .json();
  EXPECT_EQ(points.at(1)["params"]["p"], 4);
  EXPECT_EQ(points.at(1)["metric"], "emulated_time");
  const auto trace =
      nlohmann::json::parse(sh(fmt::format("gridcube balance {} --clock virtual --policy none "
                                           "--out b.h5 >&2; gridcube export b.h5 --format perfetto",
                                           case_file("tiny.toml")))
                                .out);
  EXPECT_EQ(trace["traceEvents"].at(3)["ts"], 10e6);
  EXPECT_EQ(trace["traceEvents"].at(3)["dur"], 6e6);
}

TEST_F(Shell, ReportOpensInABrowserWithEveryPlotAndUsersTextAsText) {
  folder.write("r.csv",
               "id,earliest,latest,duration,nodes\n`touch "
               "pwned`,0,9,5,1\n</svg><script>alert(1)</script>,0,0,5,1\n\"'.system('touch "
               "pwned').'%n\",0,0,5,1\n");
  ASSERT_EQ(sh(fmt::format("set -e; gridcube schedule --requests r.csv --nodes 1; gridcube balance "
                           "{} --clock virtual\n"
                           "gridcube bench sort --size 1e4 --nodes 1 --clock wall,virtual; "
                           "gridcube bench pi --clock virtual --size 1e4\n"
                           "gridcube report . {} --out page.html --plots pdf --plot-format pdf",
                           shell_quote(SOURCE_DIR "/examples/failing-grid.toml"),
                           shell_quote(SOURCE_DIR "/results/reservations.h5")))
                .status,
            0);
  EXPECT_THAT(folder.files(), Not(testing::Contains("pwned")));
  const Texts kinds{"pi: speedup",     "pi: efficiency", "sort: time",  "Link load",   "e-cube",
                    "Response before", "Transfers",      "Load per PE", "Against flex"};
  for (const std::string& kind : kinds) EXPECT_THAT(folder.read("page.html"), HasSubstr(kind));
  ASSERT_EQ(sh("gridcube report schedule-*.h5 --out slots.html").status, 0);
  EXPECT_THAT(folder.read("slots.html"),
              AllOf(HasSubstr("Time slots"), HasSubstr("＜/svg＞"), Not(HasSubstr("<script"))));

  if (sh("command -v chromium").status != 0) GTEST_SKIP() << "Chromium is not installed";
  // The page's policy blocks any request, which would then show in the console.
  const Finished browser =
      sh(fmt::format("chromium --headless --disable-gpu --disable-quic --no-first-run "
                     "--disable-background-networking --disable-component-update "
                     "--disable-sync --user-data-dir=profile --enable-logging=stderr {} --dump-dom "
                     "file://$PWD/page.html",
                     geteuid() == 0 ? "--no-sandbox" : ""));
  EXPECT_THAT(browser.out, AllOf(HasSubstr("</svg>"), HasSubstr("How to repeat this")));
  EXPECT_THAT(browser.err, Not(HasSubstr("CONSOLE")));
}

TEST_F(Shell, ReportOfAMillionTasksStaysSmall) {
  ASSERT_EQ(sh("gridcube balance --tasks 1e6 --policy none --clock virtual --out r.h5 && gridcube "
               "report r.h5 --out r.html")
                .status,
            0);
  EXPECT_LT(folder.read("r.html").size(), 300'000);
}

TEST_F(Shell, AFailedPointAmongManyQuickOnesCostsOnlyItself) {
  folder.write(
      "s.toml",
      "run = 'bench stencil'\nclock = 'virtual'\nranks = 4\nsize = ['9..40', 1, '41..70']");
  const Finished run = sh("gridcube study s.toml --out out --json");
  EXPECT_EQ(study_counts(run), std::tuple(62, 0, 1));
  EXPECT_THAT(run.err, AllOf(HasSubstr("--size 1 "), HasSubstr("cannot be cut")));
}

TEST_F(Shell, AStudysOwnValuesKeepTheirCommasAndDots) {
  EXPECT_THAT(
      sh("gridcube study --dry-run " + shell_quote(SOURCE_DIR "/tests/samples/study.toml")).out,
      AllOf(HasSubstr("--size 2001"), HasSubstr("--mesh ../meshes/a.dat\n"),
            HasSubstr("--mesh 4,4,2\n")));
}

TEST_F(Shell, AReportPoolsOnlyLikeRunsAndEachOnlyOnce) {
  ASSERT_EQ(
      sh("set -e; balance='gridcube balance --clock virtual --grid hosts --tasks 9 --policy none'\n"
         "$balance --out a.h5; $balance --out b.h5; mpirun --oversubscribe -n 3 $balance --out "
         "c.h5\n"
         "gridcube report . --out page.html")
          .status,
      0);
  for (const char* grid : {"1/1/1", "1/1/3"})
    EXPECT_THAT(folder.read("page.html"),
                HasSubstr(fmt::format("<td>grid {}</td>\n<td>none</td>\n<td>1</td>", grid)));
}

}  // namespace gridcube::test
