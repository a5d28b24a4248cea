#include <map>
#include <set>

#include "cli/shell.hpp"

namespace gridcube::test {

TEST_F(Shell, EveryExportedRowCarriesTheParametersInWhichItsRunsDiffer) {
  ASSERT_EQ(
      sh("gridcube balance --clock virtual --grid 1/1/2 --tasks 1 --speed 1,2k --policy none,ideal "
         "--network-latency 1ms,2ms --out b.h5")
          .status,
      0);
  const auto rows = sh("gridcube export b.h5 --table pes --format json").json();
  ASSERT_EQ(rows.size(), 16);
  EXPECT_EQ(rows[15]["policy"], "ideal");
  EXPECT_EQ(rows[15]["speed_per_s"], 2000);
  EXPECT_EQ(rows[15]["network_latency_s"], 0.002);
  EXPECT_FALSE(rows[15].contains("seed"));
  EXPECT_THAT(sh("gridcube export b.h5 --table ranks --run 0").out,
              testing::MatchesRegex(
                  ".*,cores,speed_per_s,network_latency_s,policy\n[^\n]*,1,0.001,none\n"));

  const auto jobs = sh("gridcube schedule --jobs 1 --width 1 --nodes 4,8 --out s.h5 >&2\n"
                       "gridcube export s.h5 --table jobs --format json --where nodes=8")
                        .json();
  ASSERT_EQ(jobs.size(), 1);
  EXPECT_EQ(std::tuple(jobs[0]["nodes"], jobs[0]["parameter_nodes"]), std::tuple(1, 8));
}

// Extra-P refuses a file in which one series lacks a point that another has.
TEST_F(Shell, EverySeriesForExtrapHasTheSameNodeCounts) {
  ASSERT_EQ(sh("gridcube study " SOURCE_DIR "/examples/studies/hypercube.toml --out cube").status,
            0);
  const auto counts_by_series = [](const Finished& run) {
    std::map<std::string, std::set<int>> counts;
    for (const auto& point : run.json()) {
      EXPECT_EQ(point["metric"], "emulated_time");
      counts[point["callpath"]].insert(point["params"]["p"].get<int>());
    }
    return counts;
  };
  const Finished all = sh("gridcube export cube --format extrap");
  EXPECT_THAT(counts_by_series(all),
              AllOf(testing::SizeIs(12), testing::Each(testing::Pair(
                                             testing::_, ElementsAre(1, 2, 5, 10, 20, 50, 100)))));
  EXPECT_THAT(all.err, HasSubstr("on 1000, 5000, 20000 nodes"));
  const Finished pi = sh("gridcube export cube --format extrap --where program=pi");
  EXPECT_THAT(
      counts_by_series(pi),
      AllOf(testing::SizeIs(6), testing::Each(testing::Pair(testing::_, testing::SizeIs(10)))));
  EXPECT_EQ(pi.err, "");
}

TEST_F(Shell, PerfettoGetsEachTasksStartAndLength) {
  const auto trace =
      nlohmann::json::parse(sh(fmt::format("gridcube balance {} --clock virtual --policy none "
                                           "--out b.h5 >&2; gridcube export b.h5 --format perfetto",
                                           case_file("tiny.toml")))
                                .out);
  EXPECT_EQ(trace["traceEvents"].at(3)["ts"], 10e6);
  EXPECT_EQ(trace["traceEvents"].at(3)["dur"], 6e6);
}

TEST_F(Shell, AnAttributeThatH5pyChangedIsExportedAsChanged) {
  if (sh("/usr/bin/python3 -c 'import h5py'").status != 0) GTEST_SKIP() << "h5py is not installed";
  folder.write("edit.py",
               "import h5py, sys\nwith h5py.File(sys.argv[1], 'r+') as file:\n"
               "  file['runs/0'].attrs['policy'] = 'mine'\n"
               "  file['runs/0'].attrs.modify('order', 'other')\n"
               "  file['runs/0'].attrs['checked'] = True\n");
  ASSERT_EQ(sh("cp " SOURCE_DIR
               "/tests/stored/1/balance.h5 old.h5; gridcube balance --clock virtual --out new.h5")
                .status,
            0);
  for (const char* file : {"old.h5", "new.h5"}) {
    const auto run =
        sh(fmt::format("/usr/bin/python3 edit.py {0} && gridcube export {0} --format json", file))
            .json()
            .at(0);
    EXPECT_EQ(std::tuple(run["policy"], run["order"], run["checked"]),
              std::tuple("mine", "other", 1))
        << file;
  }
}

}  // namespace gridcube::test
