#include "cli/shell.hpp"

namespace gridcube::test {

class Interruption : public Shell {
 protected:
  // Signals a sweep whose first point has a run of 1,000 panels, once that is in the draft. The
  // second would compute for an hour without a break.
  Finished interrupt(const std::string& launcher, const char* signal,
                     const char* options = "") const {
    return sh(fmt::format(
        "set -m; {} gridcube bench pi --clock virtual --size 1e3,1e12 --nodes 1 --out r.h5 {} &\n"
        "until grep -qs fingerprint .gridcube-* || ! kill -0 $!; do sleep 0.05; done\n"
        "kill -{} $!; wait $!",
        launcher, options, signal));
  }
};

TEST_F(Interruption, KeepsTheRunsThatHaveEnded) {
  for (const char* launcher : {"", "mpirun --oversubscribe -n 3"}) {
    for (const char* signal : {"INT", "TERM"}) {
      SCOPED_TRACE(fmt::format("{} {}", launcher, signal));
      EXPECT_NE(interrupt(launcher, signal).status, 0);
      EXPECT_THAT(folder.files(), ElementsAre("r.h5"));
      const auto runs = sh("gridcube export r.h5 --format json && rm r.h5").json();
      ASSERT_EQ(runs.size(), 1);
      EXPECT_EQ(runs[0]["size"], 1000);
    }
  }
}

TEST_F(Interruption, NeverReplacesAWholeFileByAPart) {
  folder.write("r.h5", "precious");
  EXPECT_THAT(interrupt("", "TERM", "--force").err, HasSubstr("are in r-partial-"));
  EXPECT_EQ(folder.read("r.h5"), "precious");
  EXPECT_EQ(sh("gridcube export r-partial-*.h5 --format json").json().size(), 1);
}

TEST_F(Shell, TheWarningSignalSavesTheRunsThatHaveEnded) {
  const Finished run =
      sh("mpirun --oversubscribe -n 3 gridcube balance --tasks 9 --policy none --time-scale 1e5,1 "
         "--out r.h5 &\n"
         "until grep -qs fingerprint .gridcube-* || ! kill -0 $!; do sleep 0.05; done; kill -USR1 "
         "$!; wait $!");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.messages(), 1) << run.err;
  EXPECT_EQ(sh("gridcube export r.h5 --format json").json().size(), 1);
}

TEST_F(Shell, AFailedPointDoesNotLoseThoseBeforeIt) {
  const Finished run =
      sh("gridcube bench stencil --clock virtual --nodes 4 --size 100,1 --out r.h5");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, AllOf(HasSubstr("cannot be cut"),
                             HasSubstr("The 1 runs that had ended are in r-partial-")));
  EXPECT_EQ(sh("test ! -e r.h5 && gridcube export r-partial-*.h5 --format json").json().size(), 1);
}

TEST_F(Shell, TheFingerprintChangesWithWhatARunIsMadeFromAndNothingElse) {
  const auto fingerprint = [&](const std::string& options) {
    return sh("gridcube bench pi --size 1e3 --clock virtual --json " + options)
        .json()
        .back()["fingerprint"];
  };
  const auto plain = fingerprint("--nodes 4");
  EXPECT_EQ(fingerprint("--nodes 1,4 --latency 0.001ms --topology HyperCube --repeat 9"), plain);
  EXPECT_NE(fingerprint("--nodes 4 --latency 2us"), plain);
  EXPECT_NE(fingerprint("--nodes 4 --seed 2"), plain);
  std::filesystem::copy(SOURCE_DIR "/tests/samples/machine.toml", folder.path());
  const auto on_machine = fingerprint("--nodes 4 --machine machine.toml");
  EXPECT_NE(fingerprint("--nodes 4 --machine machine.toml --latency 1us"), on_machine);
  sh("sed -i s/2.5e9/3e9/ machine.toml");
  EXPECT_NE(fingerprint("--nodes 4 --machine machine.toml"), on_machine);
}

}  // namespace gridcube::test
