#include "cli/shell.hpp"

namespace gridcube::test {

TEST_F(Shell, BadInputEndsAllRanksWithOneMessageAndNoFile) {
  folder.write("bad.csv", "instructions\n1\nx\n");
  folder.write("empty.csv", "instructions\n");
  for (const auto& [arguments, message] : {
           std::pair{"balance --grid 2/5/25", " -n 250`, or add `--clock virtual`"},
           {"bench pi --nodes 1,8", " -n 8`, or add `--clock virtual`"},
           {"balance --workload absent.csv", "cannot read absent.csv"},
           {"balance --workload bad.csv", "bad.csv:3"},
           {"balance --workload empty.csv", "holds no task"},
           {"balance --out absent/r.h5", "cannot write absent/r.h5"},
           {"balance --out bad.csv", "--force"},
           {"balance --policy ideal", "--clock virtual"},
           {"balance --polcy none", "Did you mean `--policy`?"},
           {"bench sort --clock virtaul", "Did you mean `virtual`?"},
           {"blance", "Did you mean `balance`?"},
       }) {
    const Finished run = sh(fmt::format("mpirun --oversubscribe -n 3 gridcube {}", arguments));
    EXPECT_EQ(run.status, 2) << arguments;
    EXPECT_EQ(run.messages(), 1) << run.err;
    EXPECT_THAT(run.err, HasSubstr(message));
    EXPECT_THAT(folder.files(), ElementsAre("bad.csv", "empty.csv"));
  }
}

TEST_F(Shell, InterruptEndsAllRanksWithOneMessageAndNoFile) {
  for (const char* launcher : {"", "mpirun --oversubscribe -n 3"}) {
    const Finished run =
        sh(fmt::format("set -m; {} gridcube balance --time-scale 1 &\n"
                       "until compgen -G '.gridcube-*' || ! kill -0 $!; do sleep 0.05; done; sleep "
                       "0.2; kill -INT $!; wait $!",
                       launcher));
    EXPECT_NE(run.status, 0);
    // Once interrupted, Open MPI 5's launcher passes on no more output.
    EXPECT_THAT(run.messages(), AllOf(testing::Ge(*launcher == '\0' ? 1 : 0), testing::Le(1)))
        << run.err;
    EXPECT_THAT(folder.files(), ElementsAre());
  }
}

TEST_F(Shell, AFullDiskLeavesNoFile) {
  const Finished run = sh("trap '' XFSZ; ulimit -f 20; gridcube balance --clock virtual");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.messages(), 1) << run.err;
  EXPECT_THAT(folder.files(), ElementsAre());
}

TEST_F(Shell, SlurmTasksThatMpiCannotSeeAreRefused) {
  const Finished run = sh("SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0 gridcube bench pi");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("srun --mpi=pmi"));
}

}  // namespace gridcube::test
