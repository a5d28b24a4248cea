#include "cli/manual.hpp"
#include "cli/shell.hpp"

namespace gridcube::test {

TEST_F(Slurm, BatchScriptsWorkAsTheyStandUnderBothLaunchers) {
  const auto runs = in_cluster(
                        "set -e; sbatch --wait $scripts/balance.sbatch >&2\n"
                        "LAUNCHER='" +
                        srun() +
                        "' sbatch --wait $scripts/balance.sbatch --tasks "
                        "99 --time-scale 1e4 >&2\n"
                        "gridcube export balance-*.h5 --format json")
                        .json();
  ASSERT_EQ(runs.size(), 5);
  for (const auto& run : runs) {
    EXPECT_EQ(run["grid"], "1/4/4");
    EXPECT_EQ(run["completed"], run["tasks"]);
    EXPECT_NE(run["slurm_job"], "");
  }
  EXPECT_EQ(in_cluster("sbatch $scripts/demo.sbatch; sbatch $scripts/study.sbatch "
                       "$scripts/../examples/studies/reservations.toml; drain\n"
                       "ls demo-*/report.html reservations-results/report.html")
                .status,
            0);
  const Finished plain = in_cluster("srun -N2 -n2 gridcube bench pi");
  EXPECT_EQ(plain.messages(), 1) << plain.err;
}

TEST_F(Slurm, ACancelledStudyResumesWithoutRepeatingAPoint) {
  ASSERT_EQ(sh("mpicxx -O2 -DOMPI_SKIP_MPICXX -o pi " +
               shell_quote(SOURCE_DIR "/benchmarks/peers/pi.cpp"))
                .status,
            0);
  folder.write("s.toml",
               "command = './pi {size}'\nranks = [1, 8, 16]\nsize = [1e7, 2e7]\nrepeat = "
               "2\ntime_pattern = 'mpi_time_s\": ([^}]+)'\n"
               "launcher = '" +
                   srun() +
                   "'\n[slurm]\npartition = 'test'\ntime = "
                   "'5min'\nranks_per_node = 4");
  const std::string stamps = "stat -c '%n %i %y' out/points/????????????????.h5";
  const Finished first = in_cluster(
      "gridcube study s.toml --out out --slurm >&2; until compgen -G 'out/points/*.h5' >&2; do "
      "sleep 0.05; done\n"
      "scancel --user root; drain; " +
      stamps);
  const auto finished_early = split(trim(first.out), '\n');
  ASSERT_LT(finished_early.size(), 6) << first.err;
  const Finished second =
      in_cluster("gridcube study s.toml --out out --slurm >&2; drain; " + stamps);
  EXPECT_EQ(split(trim(second.out), '\n').size(), 6) << second.err;
  for (const std::string_view stamp : finished_early)
    EXPECT_THAT(second.out, HasSubstr(std::string(stamp)));
  for (const auto& run : sh("gridcube export out --format json").json())
    EXPECT_EQ(run["hosts"], (run["ranks"].get<int>() + 3) / 4);
  EXPECT_THAT(folder.read("out/report.html"), HasSubstr("./pi {size}"));
}

TEST_F(Slurm, TheManualsCommandsRun) {
  folder.write("commands.txt", "echo one\n");
  const Finished run =
      in_cluster(console_of("docs/slurm") +
                 "drain; ls balance-*.h5 cube/report.html; gridcube output commands.txt.db");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, testing::EndsWith("one\n"));
}

TEST_F(Shell, ArraysKeepWithinTheSitesLimit) {
  folder.write("s.toml", "command = 'app {size}'\nranks = [2]\nsize = '1..7'");
  folder.write("sbatch", "#!/bin/sh\necho \"$*\" | grep -o 'array=[0-9-]*' >> arrays; echo 1");
  const auto arrays = [&](const std::string& configuration) {
    folder.write("scontrol", "#!/bin/sh\necho '" + configuration + "'");
    return sh("chmod +x sbatch scontrol; PATH=$PWD:$PATH gridcube study s.toml --slurm >&2; cat "
              "arrays; rm arrays")
        .out;
  };
  EXPECT_EQ(arrays("MaxArraySize = 4"), "array=0-3\narray=0-2\n");
  EXPECT_EQ(arrays("MaxArraySize = 1001\nSchedulerParameters = max_array_tasks=5"),
            "array=0-4\narray=0-1\n");
  EXPECT_EQ(arrays("MaxArraySize = 0"), "");
}

}  // namespace gridcube::test
