#include "gridcube/workload/workload.hpp"
#include "support/support.hpp"

namespace gridcube::test {
namespace {

using namespace std::chrono_literals;

// One job of 4 nodes with the profile `p`.
Trace job_with(std::string_view profiles) {
  const Scratch scratch;
  return read_trace(scratch.write(
      "w.json",
      fmt::format(
          R"({{"jobs": [{{"id": 1, "subtime": 0, "res": 4, "profile": "p", "after": [0]}}], "profiles": {{{}}}}})",
          profiles)));
}

}  // namespace

TEST(Batsim, ComputeProfilesGiveWorkOnEachNode) {
  const Workload workload =
      make_workload({.file = case_file("faults/batsim-flops.json")}, {4, 4e9}, 1);
  EXPECT_THAT(error_of([] {
                make_workload({.file = case_file("faults/batsim-flops.json")}, {4, 4}, 1);
              }),
              HasSubstr("--speed 1G"));
  EXPECT_EQ(workload.tasks.at(0).instructions, 2 * 1e10);

  for (
      const auto& [profile, total, critical] :
      {std::tuple{R"("type": "ParallelTaskHomogeneousProfile", "cpu": 8, "com": 0)", 32, 8},
       {R"("type": "ParallelTaskHomogeneousProfile", "cpu": 8, "generation_strategy": "DefinedAmountsSpreadUniformly")",
        8, 2},
       {R"("type": "parallel_homogeneous_total", "cpu": 8, "com": 0)", 8, 2},
       {R"("type": "ParallelTaskProfile", "cpu": [5, 0, 1, 0])", 6, 5}}) {
    const Computation work =
        job_with(fmt::format(R"("p": {{{}}})", profile)).jobs.at(0).computation;
    EXPECT_EQ(std::tuple(work.total, work.critical), std::tuple(total, critical)) << profile;
  }
}

TEST(Batsim, SequencesNestAndWhatTheyLoseIsNamed) {
  const Trace trace = job_with(R"("nap": {"type": "delay", "delay": 10},
    "sum": {"type": "parallel_homogeneous", "cpu": 7, "com": 1e6},
    "step": {"type": "composed", "repeat": 2, "seq": ["nap", "sum", "nap"]},
    "p": {"type": "SequentialCompositionProfile", "repeat": 3, "seq": ["step", "nap"]})");
  EXPECT_EQ(std::tuple(trace.jobs.at(0).run, trace.jobs[0].computation.critical),
            std::tuple(150s, 42));
  EXPECT_THAT(trace.notes, ElementsAre("keys of jobs ignored: `after`",
                                       "jobs whose communication is ignored: 1"));
  EXPECT_EQ(
      describe(
          job_with(R"("t": {"type": "smpi"}, "p": {"type": "composed", "seq": ["t"]})").skipped),
      "1 with a profile of type `smpi`");
}

TEST(Batsim, ImpossibleProfilesAreRefused) {
  EXPECT_THAT(error_of([] { job_with(R"("p": {"type": "composed", "seq": ["p", "p"]})"); }),
              HasSubstr("`p` contains itself"));
  EXPECT_THAT(error_of([] { job_with(R"("p": {"type": "parallel", "cpu": [1, 1]})"); }),
              HasSubstr("the job has 4 nodes, but its profile lists `cpu` for 2"));
}

}  // namespace gridcube::test
