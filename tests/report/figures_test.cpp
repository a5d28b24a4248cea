#include <cmath>

#include "cli/shell.hpp"

namespace gridcube::test {

TEST_F(Shell, EachSavedFigureIsDrawnAgainByItsOwnScript) {
  const Finished run =
      sh("set -e; gridcube bench stencil --size 1e4 --clock virtual --nodes 1,2,4,8 --timeline "
         "--out r.h5\n"
         "gridcube report r.h5 --out r.html --plots figures; cd figures\n"
         "for script in *.gp; do figure=${script%gp}svg; mv $figure before; gnuplot $script; cmp "
         "before $figure; done; ls *.svg");
  EXPECT_EQ(run.status, 0) << run.err;
  for (const char* figure : {"where-the-time-goes", "efficiencies", "an-extrapolation",
                             "who-sends-to-whom", "link-loads", "space-and-time"})
    EXPECT_THAT(run.out, HasSubstr(figure));
  const std::string page = folder.read("r.html");
  EXPECT_LT(page.find("Findings"), page.find("Contents"));
  EXPECT_THAT(page, AllOf(HasSubstr("href=\"#s0\""), HasSubstr("id=\"s0\"")));
}

TEST_F(Shell, PoliciesAreComparedInPairsAgainstAnyBaseline) {
  const auto runs = sh("gridcube balance --clock virtual --tasks 300 --policy central,adaptive "
                       "--seed 1..3 --json --out r.h5")
                        .json();
  double product = 1;
  for (const auto& run : runs)
    product *= std::pow(run["mean_response_s"].get<double>(), run["policy"] == "central" ? 1 : -1);
  ASSERT_EQ(sh("gridcube report r.h5 --baseline adaptive --out r.html").status, 0);
  EXPECT_THAT(
      folder.read("r.html"),
      HasSubstr(fmt::format("<td>central</td>\n<td>3</td>\n<td>{:.3g}</td>", std::cbrt(product))));
  EXPECT_THAT(sh("gridcube report r.h5 --baseline stealing --out s.html").err,
              HasSubstr("no run has the policy"));
}

TEST_F(Shell, ARouteIsDrawnOnAnyTopologyAndTheFileStaysSmall) {
  for (const char* options :
       {"--nodes 1 0 0", "--nodes 13 12 3", "--nodes 1048576 5 1000000",
        "--topology ring --nodes 100000 0 70000", "--topology torus3d --nodes 32768 0 20000",
        "--topology 'dragonfly(nodes_per_switch=4,switches_per_group=16)' --nodes 1000 0 999",
        "--topology complete --nodes 5000 0 999", "--machine archer2 --nodes 5000 0 4000"}) {
    const Finished run = sh(fmt::format("gridcube route {} --plot r.svg --force", options));
    EXPECT_EQ(run.status, 0) << options << run.err;
    EXPECT_THAT(folder.read("r.svg").size(), AllOf(testing::Gt(1000), testing::Lt(400'000)))
        << options;
  }
}

}  // namespace gridcube::test
