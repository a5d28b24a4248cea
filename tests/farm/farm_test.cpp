#include "farm/farm_fixture.hpp"

namespace gridcube::test {

TEST_F(Farm, ResumesAnEditedListByTextAndOccurrence) {
  folder.write("list",
               "echo a >> ran\r\n\n# a comment\necho a >> ran\necho oops >&2; test -e fixed\necho "
               "$GRIDCUBE_TASK");
  const Finished first = sh(farm_on(3, "list"));
  EXPECT_EQ(first.status, 1);
  EXPECT_EQ(farm_counts(first), std::tuple(3, 1, 0));
  EXPECT_THAT(first.err, HasSubstr("5, status 1: `echo oops"));
  EXPECT_EQ(sh("gridcube output list.db --failed").err, "oops\n");
  EXPECT_EQ(sh("gridcube output list.db --id 6").out, "6\n");

  folder.write("list", "echo oops >&2; test -e fixed\necho a >> ran\necho a >> ran\necho a >> ran");
  EXPECT_EQ(farm_counts(sh("touch fixed; " + farm_on(2, "list"))), std::tuple(2, 0, 2));
  EXPECT_EQ(farm_counts(sh("gridcube farm list --json")), std::tuple(0, 0, 4));
  EXPECT_EQ(folder.read("ran"), "a\na\na\n");
  EXPECT_EQ(sh("gridcube balance --workload list.db.output/durations.csv --clock virtual --json")
                .json()
                .at(0)["tasks"],
            4);
  EXPECT_EQ(sh("gridcube report . --out r.html").status, 0);
}

TEST_F(Farm, KeepsValuesAsTextAndOutputWhole) {
  const std::string values = "$(touch pwned)\na  'b\" `touch pwned`; *\n";
  folder.write("values", values);
  for (const char* pattern : {"echo {}", "echo \"{}\"", "echo '{}'"}) {
    EXPECT_EQ(sh(fmt::format("rm -rf farm.db*; gridcube farm --inputs values --template {} >&2; "
                             "gridcube output farm.db",
                             shell_quote(pattern)))
                  .out,
              values);
  }
  EXPECT_THAT(folder.files(), Not(testing::Contains("pwned")));
  for (const char* policy : {"adaptive", "central", "stealing", "hierarchical"}) {
    const std::string options = fmt::format(
        "--grid 1/2/2 --policy {0} --journal {0} --range 1..99 --template 'echo {{}}; sleep 0.003; "
        "echo {{}}' >&2",
        policy);
    EXPECT_EQ(sh(farm_on(4, options) +
                 fmt::format("; gridcube output {} | diff - <(seq 99 | sed p)", policy))
                  .status,
              0)
        << policy;
  }
}

TEST_F(Farm, EndsAWholeProcessGroupAndCapsRetries) {
  folder.write("list", "echo $GRIDCUBE_TRY >> tries; sleep 86399.1 & sleep 86399.1\nkill 0\n" +
                           mpirun(true) + " -n 2 gridcube ranks --out nested.h5");
  const Finished run = sh(farm_on(2, "list --timeout 3s --retries 1"));
  EXPECT_EQ(farm_counts(run), std::tuple(1, 2, 0));
  EXPECT_THAT(run.err, HasSubstr("1, status 124 (time-out)"));
  EXPECT_EQ(folder.read("tries"), "1\n2\n");
  EXPECT_EQ(sh("pgrep -f '^sleep 86399.1'").out, "");
}

TEST_F(Farm, TwoFarmsCannotShareAJournal) {
  folder.write("list", "touch started; until test -e go; do sleep 0.02; done");
  const Finished second =
      sh("gridcube farm list >&2 & until test -e started; do sleep 0.02; done; gridcube farm list; "
         "touch go; wait\n"
         "mkdir other; cd other; gridcube farm ../list --journal ../list.db");
  EXPECT_THAT(second.err,
              AllOf(HasSubstr("another farm is using list.db"), HasSubstr("belongs to a farm in")));
}

TEST_F(Farm, KillingARankLosesNoCommandRepeatsNoRecordedOneAndLeavesNoOrphan) {
  // Each command names its rank's process, which is the one that is killed, and has a child in the
  // background.
  const Finished run = sh(fmt::format(R"(RANDOM=1
    for i in $(seq 1500); do echo "echo \$PPID >> pids; echo $i >> ran; sleep 86399.2 & sleep 0.0$((RANDOM % 9 + 1)); kill \$!; echo $i"; done > list
    for round in $(seq ${{GRIDCUBE_KILLS:-8}}); do
      gridcube output list.db 2>/dev/null | sort > recorded; rm -f pids ran
      {0} &>/dev/null & until test -s pids || ! kill -0 $!; do sleep 0.01; done
      sleep 0.$((RANDOM % 3))$((RANDOM % 10)); kill -KILL $(tail -3 pids | shuf -n 1 --random-source list); wait; sleep 0.1
      sort ran | comm -12 - recorded; pgrep -f '^sleep 86399.2'
    done
    {1} >&2; gridcube output list.db | diff - <(seq 1500))",
                                      farm_on(3, "list"), farm_on(32, "list --retries 8")));
  EXPECT_EQ(run.out, "");
  EXPECT_EQ(run.status, 0) << run.err;
}

TEST_F(Farm, AFullDiskStopsTheFarmWithAUsableJournal) {
  if (sh("unshare --mount true").status != 0) GTEST_SKIP() << "a small file system needs root";
  const Finished run =
      sh("mkdir disk; unshare --mount bash -c 'mount -t tmpfs -o size=100k disk disk\n"
         "farm() { gridcube farm --template \"true {}\" --range 1..4000 --journal disk/j.db "
         "--json; }\n"
         "farm; mount -o remount,size=10m disk; farm'");
  EXPECT_THAT(run.err, HasSubstr("disk is full"));
  const auto [succeeded, failed, resumed] = farm_counts(run);
  EXPECT_GT(resumed, 0);
  EXPECT_EQ(succeeded + resumed, 4000);
}

TEST_F(Slurm, AFarmIsCancelledResumesAndRequeuesItself) {
  const Finished run = in_cluster(R"(for i in $(seq 300); do echo "sleep 0.2; echo $i"; done > list
    pause() { ((SECONDS < 200)) || exit 1; sleep 0.1; }
    await() { until (($(gridcube output list.db 2>/dev/null | wc -l) > $1)); do pause; done; }
    job=$(sbatch --parsable $scripts/farm.sbatch list); await 20; scancel $job; drain
    job=$(sbatch --parsable $scripts/farm.sbatch list --json); await 120; scancel --batch --signal=USR1 $job
    until [[ $(squeue --noheader --format %T) == PENDING ]]; do pause; done
    sleep 3 # A credential that is as old as the requeue counts as revoked.
    scontrol update job $job StartTime=now; drain
    cat slurm-$job.out >&2; gridcube output list.db | cmp - <(seq 300) >&2 && grep '^{' slurm-$job.out)");
  EXPECT_GT(run.json().at(0)["resumed"], 120);
}

}  // namespace gridcube::test
