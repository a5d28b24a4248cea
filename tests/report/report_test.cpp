#include "cli/shell.hpp"

namespace gridcube::test {

class Report : public Shell {
 protected:
  // Of all the results that `commands` leave.
  std::string page_after(const std::string& commands) const {
    const Finished run = sh("set -e\n" + commands + "\ngridcube report . --out page.html --force");
    EXPECT_EQ(run.status, 0) << run.err;
    return folder.read("page.html");
  }
};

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
  const Texts kinds{"pi: speedup", "pi: efficiency", "sort: time",
                    "Link load",   "e-cube",         "Policies against none",
                    "Transfers",   "Load per PE",    "Against flex"};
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

TEST_F(Report, GivesTheSpeedupThatBenchAndAStudyGive) {
  const auto run = sh("gridcube bench pi --clock virtual --speed 'uniform(0.5e9,1.5e9)' --nodes 64 "
                      "--seed 2 --json")
                       .json()
                       .at(0);
  const double speedup = run["speedup"];
  // One node of the 64's mean speed does the 6 operations of every panel.
  EXPECT_NEAR(run["baseline_s"], 6 * run["size"].get<double>() / run["speed_per_s"].get<double>(),
              1e-6);
  EXPECT_DOUBLE_EQ(speedup, run["baseline_s"].get<double>() / run["time_s"].get<double>());
  const std::string finding = fmt::format("has speedup {:.3g} and", speedup);
  EXPECT_THAT(page_after(":"), AllOf(HasSubstr(finding), HasSubstr("on 64 nodes, against 1")));

  folder.write("s.toml",
               "run = 'bench pi'\nclock = 'virtual'\nspeed = 'uniform(0.5e9,1.5e9)'\nnodes = [1, "
               "64]\nseed = 2");
  EXPECT_THAT(page_after("rm *.h5; gridcube study s.toml"), HasSubstr(finding));
  EXPECT_NEAR(
      sh("gridcube export s-results --format json --where nodes=64").json().at(0)["speedup"],
      speedup, 1e-9);
}

TEST_F(Report, KeepsApartRunsOnAFileThatWasEditedBetweenThem) {
  const std::string page = page_after(
      "cp " SOURCE_DIR
      "/tests/samples/{machine.toml,platform.xml} .\n"
      "for round in 1 2; do\n"
      "  gridcube bench pi --size 1e3 --nodes 1,4 --clock virtual --machine machine.toml\n"
      "  gridcube balance --tasks 9 --policy none --clock virtual --platform platform.xml\n"
      "  sed -i s/2us/9us/ machine.toml; sed -i s/1.5Gf/3Gf/ platform.xml\n"
      "done");
  EXPECT_THAT(page, testing::ContainsRegex("<li>pi, machine #[0-9a-f]{8} .*<li>pi, machine #"));
  EXPECT_THAT(page, testing::ContainsRegex("<td>platform #[0-9a-f]{8}</td>.*<td>platform #"));
  EXPECT_THAT(page, AllOf(HasSubstr("links of 2 us"), HasSubstr("links of 9 us"),
                          HasSubstr("# machine machine.toml #")));
}

TEST_F(Report, LabelsEachCurveByItsOwnRuns) {
  const std::string page = page_after(
      "for links in '' '--latency 5ms' '--latency 1us'; do gridcube bench pi --size 1e3 --nodes 1 "
      "$links; done");
  EXPECT_THAT(page, testing::ContainsRegex("<p>measured, wall clock: [^\n]*Links were real"));
  EXPECT_THAT(page, testing::ContainsRegex("<p>latency 5ms[^\n]*links of 5 ms"));
  EXPECT_THAT(page, testing::ContainsRegex("<p>latency 1us[^\n]*links of 1 us"));
}

TEST_F(Report, FitsNoLawToAProgramThatSlowsDown) {
  const std::string bench =
      "gridcube bench pi --clock virtual --nodes 1,2,4,8 --force --out r.h5 --size ";
  EXPECT_THAT(page_after(bench + "1e5"), HasSubstr("serial share"));
  EXPECT_THAT(page_after(bench + "100"), Not(HasSubstr("serial share")));
}

TEST_F(Report, KeepsApartRecordingsOfAProgramThatWasRebuiltBetweenThem) {
  const std::string page = page_after(
      "cp " BUILD_DIR
      "/tests/mpi_tour app\n"
      "for ranks in 2 3 4; do\n"
      "  ((ranks < 4)) || echo >> app\n"
      "  mpirun --oversubscribe -n $ranks gridcube record --out $ranks.h5 -- ./app even\n"
      "  gridcube replay $ranks.h5 --no-tolerance\n"
      "done");
  EXPECT_THAT(page,
              AllOf(HasSubstr("on 3 ranks, against 2"), Not(HasSubstr("on 4 ranks, against"))));
}

}  // namespace gridcube::test
