#include <algorithm>

#include "gridcube/core/random.hpp"
#include "gridcube/workload/trace.hpp"
#include "support/support.hpp"

namespace gridcube::test {
namespace {

using namespace std::chrono_literals;
using testing::Contains;

Trace dump(std::string_view text, const TraceOptions& options = {}) {
  const Scratch scratch;
  return read_trace(scratch.write("dump.txt", text), options);
}

std::string refusal(std::string_view text, const TraceOptions& options = {}) {
  return error_of([&] { dump(text, options); });
}

// `id:run x width` of each job.
std::string jobs_of(const Trace& trace) {
  std::string text;
  for (const Job& job : trace.jobs)
    text +=
        fmt::format("{}{}:{}x{}", text.empty() ? "" : " ", job.id, to_seconds(job.run), job.width);
  return text;
}

const std::string timed = "JobID|Submit|Start|End|NNodes|State\n";

}  // namespace

TEST(SacctRows, ReadsEachLayoutAndFreeText) {
  for (const auto& [name, jobs] : {std::pair{"fixed-width", "7:3600x2 8:600x1"},
                                   {"bar-in-submitline", "7:3600x2 8:600x1"},
                                   {"job-named-submit", "1:100x1 2:100x1 3:100x1"},
                                   {"alloctres", "7:3600x2"}}) {
    EXPECT_EQ(jobs_of(read_trace(case_file(fmt::format("faults/sacct-{}.txt", name)))), jobs);
  }
  EXPECT_EQ(jobs_of(read_trace(case_file("faults/sacct-alloctres.txt"), {.counts_cpus = true})),
            "7:3600x16");
}

TEST(SacctRows, FreeTextOfAnyKindChangesNoJob) {
  constexpr auto pieces =
      std::to_array<std::string_view>({"a", "|", "||", "\n", " | sort", "submit", "2",
                                       "echo start end elapsed", "\"", "; ", "x=1"});
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed, Stream::test);
    const auto free_text = [&] {
      std::string text = "t";
      for (int left = random.below(4); left > 0; --left)
        text.append(pieces[random.below(pieces.size())]).append("z");
      return text;
    };
    const char* line_end = seed % 2 == 0 ? "\n" : "|\n";
    std::string text =
        fmt::format("JobID|JobName|Submit|Comment|Elapsed|NNodes|SubmitLine{}", line_end);
    for (int id = 1; id <= 3; ++id) {
      text += fmt::format("{0}|{1}|2031-01-05T08:00:0{0}|{2}|00:0{0}:00|{0}|{3}{4}", id,
                          free_text(), free_text(), free_text(), line_end);
    }
    std::string jobs;
    ASSERT_EQ(error_of([&] { jobs = jobs_of(dump(text)); }), "no error") << text;
    ASSERT_EQ(jobs, "1:60x1 2:120x2 3:180x3") << text;
  }
}

TEST(SacctRows, RefusesARowWithTwoReadingsOrCutShort) {
  EXPECT_THAT(refusal("JobID|Submit|Elapsed|JobName|Partition|Constraints|NNodes\n"
                      "2|1930000000|01:00|boil|main|rome|milan|1\n"),
              HasSubstr("dump.txt:2: free text holds a `|`, and the line can be read in 2 ways"));
  EXPECT_THAT(refusal("JobID|JobName|Submit|Elapsed|NNodes\n1|a|1930000000\n"
                      "2|b|1930000000|01:00|1\n"),
              HasSubstr("dump.txt:2: the line has 3 fields, but there are 5"));
  EXPECT_THAT(refusal("JobID|Submit|Elapsed|NNodes|JobName\n1|1930000000|01:00|1|a\n2|19300"),
              HasSubstr("dump.txt:3: the line has 2 fields"));
}

TEST(SacctRows, ACutOffCellIsRefusedOnlyWhereItMatters) {
  const std::string header =
      "JobID         Partition     Submit    Elapsed  Timelimit  AllocTRES      State \n"
      "------------ ---------- ---------- ---------- ---------- ---------- ---------- \n";
  const std::string job =
      "1234567_10   longparti+ 1930000000   00:01:00 Partition+ node=2,cp+ CANCELLED+ \n"
      "1234567_10.+            1930000000   00:01:00            node=1,cp+  COMPLETED\n";
  const Trace trace = dump(header + job);
  EXPECT_EQ(jobs_of(trace), "1234567_10:60x2");
  EXPECT_THAT(trace.notes, Contains(HasSubstr("a name cut off")));
  EXPECT_THAT(refusal(header + job, {.partitions = "longpartition"}),
              HasSubstr("cut `longparti+` off"));
  EXPECT_THAT(refusal(header + job, {.counts_cpus = true}), HasSubstr("cut `node=2,cp+` off"));
  EXPECT_THAT(
      refusal(header +
              "12345678_12+       main 1930000000   00:01:00   01:00:00     node=2  COMPLETED \n"),
      HasSubstr("dump.txt:3: sacct cut `12345678_12+` off"));
  EXPECT_THAT(refusal(header + job + "the rest of a comment\n"),
              HasSubstr("dump.txt:5: the line does not keep"));
  EXPECT_THAT(refusal(header + "8\n"), HasSubstr("dump.txt:3: the line does not keep"));
}

TEST(SacctJobs, ALaterDumpEndsWhatAnEarlierOneLeftOpen) {
  const Trace trace = dump(timed +
                           "1|1930000000|1930000000|Unknown|2|RUNNING\n"
                           "2|1930000010|Unknown|Unknown|1|PENDING\n" +
                           timed +
                           "1|1930000000|1930000000|1930000500|2|COMPLETED\n"
                           "2|1930000010|1930000500|1930000600|1|FAILED\n"
                           "3_[1-9%2]|1930000020|Unknown|Unknown|1|PENDING\n");
  EXPECT_EQ(jobs_of(trace), "1:500x2 2:100x1");
  EXPECT_EQ(describe(trace.skipped), "1 with no end yet");
  EXPECT_THAT(trace.notes, ElementsAre("repeated rows ignored: 2"));
}

TEST(SacctJobs, TruncatedPiecesAreOneJob) {
  for (const char* second_start : {"1930000300", "1930000200"}) {
    EXPECT_EQ(jobs_of(dump(fmt::format("{}1|1930000000|1930000000|1930000300|2|RUNNING\n"
                                       "1|1930000000|{}|1930000500|2|COMPLETED\n",
                                       timed, second_start))),
              "1:500x2");
  }
  EXPECT_EQ(jobs_of(dump(timed + "1|1930000000|1930000300|1930000500|2|COMPLETED\n"
                                 "1|1930000000|1930000000|1930000300|2|COMPLETED\n")),
            "1:500x2");
}

TEST(SacctJobs, RequeuedResizedAndWrappedIdsKeepEveryRun) {
  const Trace trace = dump(timed +
                           "1|1930000000|1930000000|1930000100|2|REQUEUED\n"
                           "1|1930000000|1930000100|1930000300|2|COMPLETED\n"
                           "2|1930000000|1930000000|1930000050|4|RESIZING\n"
                           "2|1930000050|1930000050|1930000090|3|COMPLETED\n"
                           "2|1939000000|1939000000|1939000010|1|COMPLETED\n");
  EXPECT_EQ(jobs_of(trace), "1:100x2 1:200x2 2:50x4 2:40x3 2:10x1");
  EXPECT_THAT(trace.notes, ElementsAre(HasSubstr("each read as a job: 3")));
}

TEST(SacctJobs, TwoClustersMayUseOneId) {
  const Trace trace =
      dump("JobID|Cluster|Submit|Elapsed|NNodes\n1|a|1930000000|01:00|1\n1|b|1930000000|01:00|1\n");
  EXPECT_EQ(jobs_of(trace), "1:60x1 1:60x1");
  EXPECT_THAT(trace.notes, ElementsAre("clusters whose jobs are taken together: 2"));
}

TEST(SacctJobs, ArrayTasksStayApartAndComponentsStartTogether) {
  EXPECT_EQ(jobs_of(dump(timed + "5_1|1930000000|1930000000|1930000100|1|COMPLETED\n"
                                 "5_2|1930000000|1930000000|1930000100|1|COMPLETED\n"
                                 "7+0|1930000000|1930000000|1930000100|1|COMPLETED\n"
                                 "7+0.0|1930000000|1930000000|1930000100|1|COMPLETED\n"
                                 "7+1|1930000000|1930000000|1930000100|3|COMPLETED\n")),
            "5_1:100x1 5_2:100x1 7:100x4");
}

TEST(SacctJobs, StepsAreKnownWithoutTheirIds) {
  const Trace trace =
      dump("User|Submit|Elapsed|NNodes|Account\nana|1930000000|01:00|2|x\n|1930000000|01:00|1|x\n");
  EXPECT_EQ(jobs_of(trace), "0:60x2");
  EXPECT_THAT(trace.notes,
              AllOf(Contains("job steps ignored: 1"), Contains("fields ignored: `Account`")));
}

TEST(SacctJobs, ADumpOfStepsAloneIsRefused) {
  EXPECT_THAT(refusal("JobID|Submit|Elapsed|NNodes\n1.0|1930000000|01:00|1\n"),
              HasSubstr("only job steps"));
}

TEST(SacctJobs, SuspendedTimeIsNotRunTime) {
  EXPECT_EQ(jobs_of(dump("JobID|Submit|Start|End|Suspended|NNodes\n"
                         "1|1930000000|1930000000|1930000300|00:01:00|1\n")),
            "1:240x1");
  const Trace open = dump("JobID|Submit|Elapsed|NNodes|State\n1|1930000000|01:00|1|SUSPENDED\n");
  EXPECT_EQ(describe(open.skipped), "1 with no end yet");
}

TEST(SacctJobs, PlannedTimeGivesTheEligibleTime) {
  const Job job =
      dump("JobID|Submit|Start|Planned|Elapsed|NNodes\n1|1930000000|1930000600|00:01:00|01:00|1\n")
          .jobs.at(0);
  EXPECT_EQ(std::tuple(job.submit, job.wait), std::tuple(1930000540s, 1min));
}

TEST(SacctJobs, ALimitCountsJobsAndNotRows) {
  const Trace trace = read_trace(case_file("faults/sacct-two-months.txt"), {}, 2);
  EXPECT_EQ(jobs_of(trace), "1:36000x4 2:3600x4");
}

}  // namespace gridcube::test
