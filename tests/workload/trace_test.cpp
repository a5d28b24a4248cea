#include "gridcube/workload/trace.hpp"

#include "support/support.hpp"

namespace gridcube::test {

using namespace std::chrono_literals;

Trace trace_from(const std::string& name, std::string_view text, const TraceOptions& options = {}) {
  const Scratch scratch;
  return read_trace(scratch.write(name, text), options);
}

constexpr auto sacct_dump =
    "JobID|JobName|User|Partition|Submit|Start|End|Elapsed|Timelimit|NNodes|NCPUS|\n"
    "7_1|a|b|c|ana|main|2031-03-03T09:00:00|2031-03-03T09:00:30|2031-03-04T10:00:30|1-01:00:00|"
    "UNLIMITED|1.50K|8|\n"
    "7_1.batch|batch|||2031-03-03T09:00:30|2031-03-03T09:00:30|2031-03-04T10:00:30|1-01:00:00||1|8|"
    "\n"
    "8|d|bo|main,gpu|2031-03-03T09:01:00|Unknown|Unknown|00:00:00|05:00|1|1|\n"
    "9|e|bo|gpu|1930294920|1930294920|1930294980|01:00|05:00|1|4|\n";

TEST(Sacct, SkipsStepsAndUnendedJobsAndKeepsBarsInNames) {
  const Trace trace = trace_from("dump.txt", sacct_dump, {.partitions = "all"});
  ASSERT_EQ(trace.jobs.size(), 2);
  const Job& job = trace.jobs[0];
  EXPECT_EQ(std::tuple(job.id, job.user, job.run, job.wait, job.width, job.limit),
            std::tuple("7_1", "ana", 25h, 30s, 1536, std::nullopt));
  EXPECT_EQ(std::tuple(trace.jobs[1].submit - job.submit, trace.jobs[1].limit),
            std::tuple(2min, 5min));
  EXPECT_EQ(describe(trace.skipped), "1 with no end yet");
}

TEST(Sacct, MixedPartitionsAndMissingHeadersNeedAChoice) {
  EXPECT_THAT(error_of([] { trace_from("d.txt", sacct_dump); }), HasSubstr("partitions gpu, main"));
  EXPECT_EQ(
      trace_from("d.txt", sacct_dump, {.counts_cpus = true, .partitions = "gpu"}).jobs.at(0).width,
      4);
  EXPECT_THAT(error_of([] { trace_from("d.txt", "1|5|00:01:00|2\n"); }),
              HasSubstr("d.txt:1: this dump has no header"));
  EXPECT_EQ(
      trace_from("d.txt", "1|5|00:01:00|2\n", {"JobID%20,Submit,Elapsed,NNodes"}).jobs.at(0).run,
      1min);
}

TEST(Sacct, PublicDumpHasItsPublishedTotals) {
  const std::string file = data_file("sacct-phillips.txt");
  SKIP_WITHOUT(file);
  const Trace trace =
      read_trace(file, {"JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,"
                        "Eligible,Start,End,Elapsed,ExitCode,State,"
                        "NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,JobName",
                        false, "all"});
  Duration node_time{};
  Duration waits{};
  for (const Job& job : trace.jobs) {
    node_time += job.run * job.width;
    waits += job.wait.value();
  }
  // The published waits count from Submit, and job 178745 became eligible a second later.
  EXPECT_EQ(std::tuple(trace.jobs.size(), node_time, waits),
            std::tuple(4024U, 4'841'527s, 67'787'725s - 1s));
}

TEST(Batsim, TakesRunTimesFromDelayProfiles) {
  const Trace trace = trace_from(
      "w.json",
      R"({"nb_res": 4, "profiles": {"d": {"type": "delay", "delay": 2.5}, "p": {"type": "parallel"}},
    "jobs": [{"id": "w!1", "subtime": 0.5, "res": 3, "profile": "d", "walltime": -1}, {"id": 2, "subtime": 1, "res": 1, "profile": "p"}]})");
  EXPECT_EQ(std::tuple(trace.nodes, trace.jobs.at(0).id, trace.jobs[0].run, trace.jobs[0].limit,
                       count(trace.skipped)),
            std::tuple(4, "w!1", 2500ms, std::nullopt, 1));
  EXPECT_THAT(
      error_of([] { trace_from("w.json", R"({"profiles": {}, "jobs": [{"profile": "x"}]})"); }),
      HasSubstr("w.json: jobs[0]: key 'x' not found"));
}

TEST(Batsim, PublicWorkloadHasItsPublishedTotal) {
  const std::string file = data_file("batsim-paper-seed1.json");
  SKIP_WITHOUT(file);
  Duration node_time{};
  for (const Job& job : read_trace(file).jobs) node_time += job.run * job.width;
  EXPECT_NEAR(to_seconds(node_time), 256'361.954, 1e-3);
}

TEST(Sacct, ReadsTheSameFromASpreadsheet) {
  for (const char* text :
       {"Jobs of March | main\n\nJob ID|Submit|Elapsed|N Nodes\n7|2031-03-03T09:00:00|01:00|3\n",
        "\xEF\xBB\xBFJobID;JobName;Submit;Elapsed;NNodes\r\n;;;;\r\n7;\"a;b\";03.03.2031 "
        "09:00;00:01:00;3\r\n",
        "\"jobid\",\"submit\",\"elapsed\",\"nnodes\"\n\"7\",\"1930294800\",\"01:00\",\"3\"\n"}) {
    const Job job = trace_from("dump.csv", text).jobs.at(0);
    EXPECT_EQ(std::tuple(job.id, job.submit, job.run, job.width),
              std::tuple("7", 1930294800s, 1min, 3));
  }
}

TEST(Sacct, RefusesWhatItWouldMisread) {
  const auto error = [](const std::string& row) {
    return error_of([&] { trace_from("dump.txt", "JobID|Submit|Elapsed|NNodes\n" + row); });
  };
  EXPECT_THAT(error("7|47910.375|01:00|3"), HasSubstr("a spreadsheet's date"));
  EXPECT_THAT(error("7|1930294800|01:00|#N/A"),
              HasSubstr("dump.txt:2: `#N/A` is not a whole number"));
}

TEST(Batsim, ReadsOneLongLine) {
  std::string text = R"({"profiles":{"p":{"type":"delay","delay":"9"}},"jobs":[)";
  for (int id = 0; id < 30'000; ++id)
    text += fmt::format(R"({{"id":{},"subtime":0,"res":1,"profile":"p","user":null}},)", id);
  text.back() = ']';
  EXPECT_EQ(trace_from("jobs.json", text + "}").jobs.size(), 30'000);
}

}  // namespace gridcube::test
