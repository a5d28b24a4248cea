#include "gridcube/workload/workload.hpp"

#include <set>

#include "gridcube/workload/trace.hpp"
#include "support/support.hpp"

namespace gridcube::test {

using namespace std::chrono_literals;

Workload workload_from(const std::string& name, std::string_view text) {
  const Scratch scratch;
  return make_workload({.file = scratch.write(name, text)}, {4, 8}, 1);
}

TEST(TaskTable, ReadsFilesAsPeopleSaveThem) {
  for (const char* text : {
           "id,submit,instructions,pe\na,1.5,8,3\nb,2,2.25,\n",
           "\xEF\xBB\xBFID;Submit;Instructions;PE\r\na;1,5;8;3\r\nb;2;2,25;\r\n",
           "My "
           "tasks\n\npe\tinstructions\tsubmit_s\tid\tnotes\n3\t8\t1500ms\ta\t\n\t\t\t\t\n\t2."
           "25\t2\tb\tlate",
           "\"id\", \"submit\", \"instructions\", \"pe\",comment\r\"a\", 1.5, 8.0, "
           "3.0,\"two\rlines, \"\"quoted\"\"\"\rb,2,2.25,,\r",
       }) {
    SCOPED_TRACE(text);
    const Workload workload = workload_from("t.csv", text);
    ASSERT_THAT(workload.ids, ElementsAre("a", "b"));
    EXPECT_EQ(workload.tasks[0].submit, 1500ms);
    EXPECT_EQ(workload.tasks[0].home, 3);
    EXPECT_EQ(workload.tasks[1].instructions, 2.25);
    EXPECT_EQ(workload.tasks[1].home, no_home);
  }
}

TEST(TaskTable, NamesTheLineAndCauseOfEachFault) {
  for (const auto& fault : {
           std::pair{"instructions\n1\nmany\n", "t.csv:3: instructions: `many` is not a number"},
           {"instructions\n-1\n", "t.csv:2: instructions: `-1` is negative"},
           {"instructions,pe\n1,4\n", "t.csv:2: pe: there is no PE 4"},
           {"submit,instructions\n1,2,3\n", "t.csv:2: the row has 3 cells"},
           {"instructions,submit\n1\n", "t.csv:2: the row has 1 cells"},
           {"submit;instructions\n1;1,234\n",
            "t.csv:2: `1,234` could have a decimal mark or a thousands mark"},
           {"submit;instructions\n1;1.000\n", "t.csv:2: `1.000` could have"},
           {"id,instructions\n1,5\nTotal,5\n", "t.csv:3: this looks like a row of totals"},
           {"submit;instructions\n1,5;1.25\n", "Use one mark throughout"},
           {"instructions,sumbit\n1,2\n", "Name it `submit`"},
           {"instructions,submit_ms\n1,2\n", "`submit_ms` is unknown"},
           {"instructions\n\"1\n", "t.csv:2: a quoted cell is not closed"},
           {"1,2,3\n", "no header line"},
           {"instructions\n", "holds no task"},
       }) {
    EXPECT_THAT(error_of([&] { workload_from("t.csv", fault.first); }), HasSubstr(fault.second));
  }
}

TEST(TaskTable, OtherColumnsAreReadRefusedOrNamed) {
  const Workload arrivals =
      make_workload({.file = case_file("faults/tasks-unknown-column.csv")}, {4, 8}, 1);
  EXPECT_EQ(std::tuple(arrivals.tasks.at(1).submit, arrivals.tasks.at(2).submit),
            std::tuple(100s, 200s));
  EXPECT_THAT(arrivals.notes, ElementsAre("the column `arrival` is read as `submit`"));

  EXPECT_THAT(
      workload_from("t.csv", ",submit,arrival,instructions,colour,\n0,1,2,3,red,\n").notes,
      ElementsAre("columns ignored: `arrival`, `colour`", "column 1 has no name, and is ignored"));
  for (const auto& fault : {std::pair{"arrival (ms),x", "submit"},
                            {"arrival,release", "submit"},
                            {"Start time,x", "submit"},
                            {"input_bytes,x", "bytes"},
                            {"size,x", "bytes"},
                            {"task priority,x", "priority"},
                            {"node,x", "pe"}}) {
    const std::string text = fmt::format("instructions,{}\n1,2,3\n", fault.first);
    EXPECT_THAT(error_of([&] { workload_from("t.csv", text); }),
                HasSubstr(fmt::format("Name it `{}`", fault.second)));
  }
}

TEST(Swf, PartialRunsWithoutASummaryAddUp) {
  const Workload workload = workload_from("t.swf",
                                          "; Preemption: Yes\n"
                                          "1  5  0 100 1 -1 -1 1 -1 -1 2 1 1 1 1 1 -1 -1\n"
                                          "2  6  0  10 1 -1 -1 1 -1 -1 1 1 1 1 1 1  1 30\n"
                                          "1 -1 50  20 1 -1 -1 1 -1 -1 4 1 1 1 1 1 -1 -1\n");
  ASSERT_THAT(workload.ids, ElementsAre("1", "2"));
  EXPECT_EQ(std::tuple(workload.tasks[0].submit, workload.tasks[0].instructions),
            std::tuple(5s, 120 * 2));
  EXPECT_THAT(workload.notes,
              ElementsAre("partial runs added up to whole jobs: 2",
                          "jobs whose preceding job and think time are ignored: 1"));
}

TEST(Swf, JobsBecomeTasksAtTheirSites) {
  const Workload workload = workload_from("t.swf",
                                          "; MaxJobs: 9\n"
                                          " 7 10 -1 100 2 1.5 -1 -1 -1 -1 1 5 1 1 1 30 -1 -1\n"
                                          " 8 11 -1   0 2  -1 -1 -1 -1 -1 1 5 1 1 1 30 -1 -1\n"
                                          " 9 12 -1  50 1  -1 -1 -1 -1 -1 1 5 1 1 1 31 -1 -1\n");
  EXPECT_THAT(workload.ids, ElementsAre("7", "9"));
  EXPECT_EQ(workload.tasks[0].instructions, 100 * 2 * 2);
  EXPECT_NE(workload.tasks[0].home, workload.tasks[1].home);
  EXPECT_EQ(describe(workload.skipped), "1 with no run time");
}

TEST(Swf, ShortLineIsRefused) {
  EXPECT_THAT(error_of([] { workload_from("t.swf", ";\n1 2 3\n"); }),
              HasSubstr("t.swf:2: a job needs 18"));
}

TEST(Swf, PublicTracesHaveTheirPublishedTotals) {
  for (const auto& [name, usable, skipped, work] :
       {std::tuple{"NASA-iPSC-1993.swf.gz", 18'066, 173, 474'238'015},
        {"LCG-2005.swf.gz", 187'520, 521, 1'502'530'759},
        {"KTH-SP2-1996.swf.gz", 28'481, 8, 2'024'618'666}}) {
    SKIP_WITHOUT(data_file(name));
    const Workload workload = make_workload({.file = data_file(name)}, {1, 1}, 1);
    double total = 0;
    for (const TaskSpec& task : workload.tasks) total += task.instructions;
    EXPECT_EQ(workload.tasks.size(), usable);
    EXPECT_EQ(workload.skipped.at("no run time"), skipped);
    EXPECT_EQ(total, work);
  }
}

WorkloadSource generated(const char* arrivals, const char* homes) {
  return {.tasks = 20'000,
          .instructions = {Distribution::Shape::constant, 3},
          .arrivals = parse_arrivals(arrivals),
          .homes = parse_homes(homes),
          .load = 0.5};
}

TEST(Generator, ArrivalsOfferTheLoadAsked) {
  const Workload workload = make_workload(generated("poisson", "even"), {4, 8}, 1);
  EXPECT_NEAR(to_seconds(workload.tasks.back().submit), 20'000 * 3 / 8.0 / 0.5, 1e-6);
}

TEST(Generator, BurstsHaveTheirMeanSize) {
  std::set<Time> instants;
  for (const TaskSpec& task : make_workload(generated("bursty(20)", "even"), {4, 8}, 1).tasks)
    instants.insert(task.submit);
  EXPECT_NEAR(static_cast<double>(instants.size()), 1000, 100);
}

TEST(Generator, SkewedHomesFollowZipf) {
  Numbers counts(4);
  for (const TaskSpec& task : make_workload(generated("poisson", "skewed"), {4, 8}, 1).tasks)
    ++counts[task.home];
  EXPECT_NEAR(counts[0] / counts[3], 4, 0.3);
}

}  // namespace gridcube::test
