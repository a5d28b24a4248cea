#include "cli/shell.hpp"

namespace gridcube::test {

const std::string tour = shell_quote(BUILD_DIR "/tests/mpi_tour");

std::string recorded(int ranks, const std::string& command) {
  return fmt::format(
      "mpirun --oversubscribe --mca mpi_yield_when_idle 1 -n {} gridcube record --force --out "
      "app.h5 -- {}",
      ranks, command);
}

std::string and_replayed(int ranks, const std::string& command, const char* options = "") {
  return fmt::format("{} >&2 && gridcube replay app.h5 --json --force --out r.h5 {}",
                     recorded(ranks, command), options);
}

TEST_F(Shell, EveryKindOfCallReplaysWithTheCountsOfItsSource) {
  for (const int ranks : {2, 5}) {
    const auto runs =
        sh(and_replayed(ranks, tour + " tour 300",
                        "--topology hypercube,fat-tree --placement random --no-tolerance"))
            .json();
    EXPECT_EQ(runs.at(1)["point_to_point_messages"], 10 * ranks * 300);
    EXPECT_EQ(runs.at(1)["point_to_point_bytes"], 100'072 * ranks * 300);
  }
  EXPECT_THAT(folder.files(), ElementsAre("app.h5", "r.h5"));
}

TEST_F(Shell, PingPongReplaysByTheFormulaAndFindsItsLatency) {
  const auto run = sh(and_replayed(2, tour + " ping-pong 10",
                                   "--speed 1e9 --latency 1ms --bandwidth 1e8 --eager 1MB"))
                       .json()
                       .at(0);
  // Twenty messages of 3 ms, and then the barrier's exchange.
  EXPECT_NEAR(run["time_s"], 20 * 3e-3 + 1e-3, 1e-6);
  EXPECT_NEAR(run["tolerated_latency_s"], 1e-3 + 0.05 * 61e-3 / 21, 2e-6);
}

TEST_F(Shell, ImbalanceShowsAsWaitingAndSpinningIsNotWork) {
  const auto run = sh("taskset -c 0 " + and_replayed(2, tour + " uneven 20")).json().at(0);
  EXPECT_NEAR(run["mean_waiting_s"].get<double>() / run["mean_compute_s"].get<double>(), 0.5, 0.3);
}

TEST_F(Shell, FortranAndPythonProgramsAreRecorded) {
  if (sh("mpif90 --version && /usr/bin/python3 -c 'import mpi4py'").status != 0)
    GTEST_SKIP() << "this needs gfortran and mpi4py";
  for (const std::string module : {"mpi", "mpi_f08"}) {
    folder.write("f.f90", "use " + module +
                              "\ninteger :: me, x(3), e\ncall MPI_Init(e)\ncall "
                              "MPI_Comm_rank(MPI_COMM_WORLD, me, e)\n"
                              "call MPI_Sendrecv_replace(x, 3, MPI_INTEGER, 1 - me, 0, 1 - me, 0, "
                              "MPI_COMM_WORLD, MPI_STATUS_IGNORE, e)\ncall MPI_Finalize(e)\nend\n");
    EXPECT_EQ(
        sh("mpif90 f.f90 -o f && " + and_replayed(2, "./f")).json().at(0)["point_to_point_bytes"],
        24)
        << module;
  }
  if (!is_open_mpi()) return;
  folder.write("p.py",
               "from mpi4py.MPI import COMM_WORLD as w\nw.send(1, 1) if w.rank == 0 else "
               "w.recv()\nw.bcast(2)\n");
  EXPECT_EQ(sh(and_replayed(2, "/usr/bin/python3 p.py")).json().at(0)["point_to_point_messages"],
            1);
}

TEST_F(Shell, DebiansHpccAndNetpipeReplay) {
  if (sh("command -v hpcc && command -v NPopenmpi && test $(command -v mpirun) -ef /usr/bin/mpirun")
          .status != 0)
    GTEST_SKIP() << "this needs Debian's hpcc, NPopenmpi and MPI";
  EXPECT_GT(
      sh(and_replayed(2, "NPopenmpi -u 1024 -n 20 -p 0")).json().at(0)["point_to_point_messages"],
      1000);
  EXPECT_GT(
      sh("sed 's/^1000 .*Ns/200 Ns/' /usr/share/doc/hpcc/examples/_hpccinf.txt > hpccinf.txt; " +
         and_replayed(4, "hpcc", "--no-tolerance"))
          .json()
          .at(0)["messages"],
      1000);
  EXPECT_THAT(folder.read("hpccoutf.txt"), HasSubstr("Success=1"));
}

TEST_F(Shell, RecordingKeepsOutputAndStatusAndSaysWhyItCannotBeMade) {
  const Finished failing = sh(recorded(2, tour + " fails"));
  EXPECT_EQ(failing.status, 5);
  EXPECT_THAT(failing.out, testing::StartsWith("Elapsed: "));
  EXPECT_THAT(sh("head -c 3000 app.h5 > cut.h5; rm app.h5; gridcube replay cut.h5").err,
              HasSubstr("cannot read cut.h5 as a recording"));

  folder.write("other.c", "int MPI_Init(int* c, char*** v) { return 0; }");
  folder.write("main.c", "int MPI_Init(int*, char***);\nint main() { return MPI_Init(0, 0); }");
  ASSERT_EQ(
      sh("cc -shared -fPIC other.c -o libmpich.so.12 && cc main.c ./libmpich.so.12 -o foreign")
          .status,
      0);
  for (const auto& [command, message] :
       {std::pair{tour + " abort", "called MPI_Abort with 7"},
        {tour + " crash", "rank 1 died of signal 6"},
        {"./foreign", "is not the MPI that gridcube was built with"},
        {"true", "never called MPI_Init"}}) {
    const Finished run = sh(recorded(2, command));
    EXPECT_NE(run.status, 0);
    EXPECT_THAT(run.err, HasSubstr(message));
    EXPECT_THAT(folder.files(), Not(testing::Contains("app.h5")));
  }
  EXPECT_THAT(
      sh("PMI_SIZE=4 gridcube record --out app.h5 -- env -u PMI_SIZE " + tour + " tour").err,
      HasSubstr("4 ranks were launched, but the program saw 1"));
}

TEST_F(Shell, AStudyRecordsAtEachRankCountAndPlotsEachTopologyAsEmulated) {
  folder.write(
      "s.toml",
      fmt::format("record = \"{} tour\"\nranks = [2, 4]\ntopology = ['hypercube', 'ring']", tour));
  const Finished study = sh("gridcube study s.toml --out out");
  ASSERT_EQ(study.status, 0) << study.err;
  EXPECT_THAT(folder.read("out/report.html"),
              AllOf(HasSubstr("topology ring (emulated, virtual clock) has speedup"),
                    HasSubstr("on 4 ranks, against 2")));
  EXPECT_EQ(sh(recorded(2, tour + " tour") +
               " && gridcube report app.h5 --out a.html && grep -q emulated a.html")
                .status,
            0);
}

TEST_F(Shell, ManyOpenRequestsAreMatchedByTag) {
  // All of a rank's empty messages arrive together, and then comes the barrier's exchange.
  const auto run =
      sh(and_replayed(2, tour + " backlog 3000", "--speed 1e9 --latency 1ms")).json().at(0);
  EXPECT_EQ(run["point_to_point_messages"], 6000);
  EXPECT_NEAR(run["time_s"], 2e-3, 1e-6);
}

TEST_F(Shell, RecordingsOfDifferentCommandsMakeNoSpeedup) {
  ASSERT_EQ(
      sh(recorded(2, tour + " tour 9") + " && mv app.h5 other.h5 && " +
         recorded(4, tour + " tour 1") + " && gridcube report app.h5 other.h5 --out page.html")
          .status,
      0);
  EXPECT_THAT(folder.read("page.html"),
              AllOf(HasSubstr("on 4 ranks"), Not(HasSubstr("has speedup"))));
}

}  // namespace gridcube::test
