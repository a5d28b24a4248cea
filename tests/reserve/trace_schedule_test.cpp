// Schedules of traces whose right figures can be worked out by hand.
#include "gridcube/reserve/schedule.hpp"
#include "support/support.hpp"

namespace gridcube::test {
namespace {

Record summary_of(const std::string& options) {
  return runs_of(reserve::subject(), options).at(0).summary;
}

Record schedule_case(const std::string& name, const std::string& options = "--nodes 4") {
  return summary_of(fmt::format("--workload {} {}", case_file("faults/" + name), options));
}

Numbers figures(const Record& summary, std::initializer_list<const char*> keys) {
  Numbers values;
  for (const char* key : keys) values.push_back(summary.number(key));
  return values;
}

}  // namespace

TEST(TraceSchedule, AJobInTwoDumpsRunsOnce) {
  const Record run = schedule_case("sacct-two-months.txt");
  EXPECT_THAT(figures(run, {"jobs", "mean_wait_s"}), ElementsAre(2, 0));
  EXPECT_EQ(run.text("input_notes"), "repeated rows ignored: 1");
}

TEST(TraceSchedule, AJobArrivesWhenItIsEligible) {
  EXPECT_THAT(figures(schedule_case("sacct-eligible.txt"), {"makespan_s", "recorded_mean_wait_s"}),
              ElementsAre(28'800, 0));
}

TEST(TraceSchedule, AJobSubmittedLongBeforeTheDumpAddsNoIdleTime) {
  EXPECT_NEAR(schedule_case("sacct-one-old-job.txt").number("utilization"), 0.75, 0.005);
  const Record halved = schedule_case("sacct-one-old-job.txt", "--nodes 4 --load 0.375");
  EXPECT_NEAR(halved.number("makespan_s") / (241 * 3600), 2, 0.01);
  EXPECT_EQ(halved.number("max_wait_s"), 0);
}

TEST(TraceSchedule, AJobRunningLongBeforeTheDumpAddsNoIdleTime) {
  std::string text = "JobID|Submit|Start|End|NNodes\n1|1920000000|1920000000|1925000000|1\n";
  for (int id = 2, start = 1'925'000'000; id < 202; ++id, start += 3600)
    text += fmt::format("{0}|{1}|{1}|{2}|3\n", id, start, start + 3600);
  const Scratch scratch;
  const std::string options = "--nodes 4 --workload " + scratch.write("d.txt", text).string();
  EXPECT_EQ(summary_of(options).number("utilization"), 0.75);
  const Record halved = summary_of(options + " --load 0.375");
  EXPECT_NEAR(halved.number("utilization"), 0.375, 0.005);
  EXPECT_EQ(halved.number("max_wait_s"), 0);
}

TEST(TraceSchedule, AnOldJobShowsEvenWithoutStarts) {
  std::string text = "JobID|Submit|Elapsed|NNodes\n1|1920000000|01:00:00|1\n";
  for (int id = 2; id < 50; ++id)
    text += fmt::format("{}|{}|01:00:00|3\n", id, 1'925'000'000 + id * 3600);
  const Scratch scratch;
  EXPECT_EQ(summary_of("--nodes 4 --workload " + scratch.write("d.txt", text).string())
                .number("utilization"),
            0.75);
}

TEST(TraceSchedule, ABarInConstraintsMovesNoJobToAnotherPartition) {
  EXPECT_THAT(figures(schedule_case("sacct-bar-in-constraints.txt", "--nodes 1 --partition main"),
                      {"jobs", "mean_wait_s"}),
              ElementsAre(2, 1800));
}

TEST(TraceSchedule, SharedNodesNeedAChoiceOfUnit) {
  const auto shared = [](const char* options) {
    return schedule_case("sacct-shared-node.txt", options);
  };
  EXPECT_THAT(error_of([&] { shared("--nodes 1"); }),
              AllOf(HasSubstr("needs 3 nodes of 1"), HasSubstr("--unit cpus")));
  EXPECT_EQ(shared("--nodes 3 --unit cpus").number("mean_wait_s"), 0);
  const Record whole = shared("--nodes 1 --unit nodes");
  EXPECT_EQ(whole.number("mean_wait_s"), 3600);
  EXPECT_THAT(whole.text("input_notes"), HasSubstr("needs a machine of 3"));
}

TEST(TraceSchedule, PartialRunsAreNotJobs) {
  EXPECT_THAT(figures(schedule_case("swf-partial-runs.swf"), {"jobs", "makespan_s"}),
              ElementsAre(1, 200));
}

TEST(TraceSchedule, BatsimSequencesAndComputationsTakeTheirTime) {
  EXPECT_THAT(figures(schedule_case("batsim-sequence.json", "--policy fcfs --nodes 2"),
                      {"jobs", "mean_wait_s"}),
              ElementsAre(2, 14.5));
  const Record run = schedule_case("batsim-flops.json", "--nodes 2");
  EXPECT_THAT(figures(run, {"makespan_s", "utilization"}), ElementsAre(10, 1));
  EXPECT_THAT(run.text("input_notes"), HasSubstr("1e+09 flop/s"));
  EXPECT_EQ(schedule_case("batsim-flops.json", "--speed 4G").number("makespan_s"), 2.5);
  EXPECT_THAT(error_of([] { schedule_case("batsim-sequence.json", "--speed 4G"); }),
              HasSubstr("there are none"));
}

TEST(TraceSchedule, ARequestTablesOtherColumnsAreReadRefusedOrNamed) {
  const Scratch scratch;
  const auto requests = [&](const char* text) {
    return summary_of("--nodes 4 --requests " + scratch.write("r.csv", text).string());
  };
  const Record run = requests("Earliest start,latest,duration,nodes,project\n30,90,10,1,x\n");
  EXPECT_EQ(run.number("makespan_s"), 40);
  EXPECT_EQ(run.text("input_notes"),
            "the column `Earliest start` is read as `earliest`; columns ignored: `project`");
  EXPECT_THAT(error_of([&] { requests("start,latest,duration,nodes\n30,90,10,1\n"); }),
              HasSubstr("Name it `earliest`"));
}

}  // namespace gridcube::test
