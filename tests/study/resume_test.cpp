#include "study/studies.hpp"

namespace gridcube::test {

const Counts ran_one{1, 0, 0};
const Counts kept_one{0, 1, 0};

TEST_F(Study, ResumesAndRunsOnlyWhatChanged) {
  const auto with_seeds = [&](const std::string& seeds) {
    return study("run = 'balance'\nclock = 'virtual'\ngrid = '1/1/2'\nworkload = 't.csv'\nseed = " +
                 seeds);
  };
  folder.write("t.csv", "instructions\n5\n");
  EXPECT_EQ(with_seeds("'1..3'"), Counts(3, 0, 0));
  EXPECT_EQ(with_seeds("'2..5'"), Counts(2, 2, 0));
  EXPECT_EQ(runs().size(), 8) << "seed 1 is left out";
  EXPECT_EQ(with_seeds("1"), kept_one);
  folder.write("t.csv", "instructions\n6\n");
  EXPECT_EQ(with_seeds("1"), ran_one);
  EXPECT_EQ(runs().size(), 2) << "the outdated runs are left out";
  folder.write("t.csv", "instructions\n5\n");
  EXPECT_EQ(with_seeds("1"), kept_one) << "and come back with their input";
}

TEST_F(Study, RunsAgainWhenAFileThatItsScenarioNamesChanges) {
  folder.write("grid.toml", "clock = 'virtual'\n[workload]\nfile = 't.csv'");
  for (const char* tasks : {"instructions\n5\n", "instructions\n6\n"}) {
    folder.write("t.csv", tasks);
    EXPECT_EQ(study("run = 'balance grid.toml'"), ran_one);
    EXPECT_EQ(study("run = 'balance grid.toml'"), kept_one);
  }
}

TEST_F(Study, RunsAgainWhenAPlugInIsRebuilt) {
  std::filesystem::copy(BUILD_DIR "/examples/darts.so", folder.path());
  const std::string darts = "run = 'bench darts'\nclock = 'virtual'\nsize = 1e4\nranks = 2\n";
  EXPECT_EQ(study(darts + "plugin = 'darts.so'"), ran_one);
  EXPECT_EQ(study(darts + "plugin = 'darts.so'"), kept_one);
  EXPECT_EQ(study(darts + "plugin = 'darts.so'", "echo >> darts.so"), ran_one);
  folder.write("s.toml", darts);
  const std::string with_option = "gridcube study s.toml --out out --json --plugin darts.so";
  EXPECT_EQ(counts_of(sh(with_option)), kept_one);
  EXPECT_EQ(counts_of(sh("echo >> darts.so; " + with_option)), ran_one);
}

TEST_F(Study, WatchesAFileHoweverTheCommandNamesIt) {
  write_program("app", ":");
  write_program("bin/tool", ":");
  write_program("case/solver", ":");
  write_program(
      "wrapper",
      ": \"${0##*/}\" \"$@\" $((1 / 1)) \"${X:-$(true)}\"; exec \"$(dirname \"$0\")/app\"");
  ASSERT_EQ(
      sh("touch in.dat case/mesh 'my data'\n"
         "echo 'int f(){return 0;}' | cc -shared -fPIC -xc - -o libmine.so\n"
         "echo 'int f(); int main(){return f();}' | cc -xc - -L. -lmine -Wl,-rpath,$PWD -o linked")
          .status,
      0);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"./app in.dat", "in.dat"},    {"./app --input=in.dat", "in.dat"},
      {"./app < in.dat", "in.dat"},  {"./app 'my data'", "my data"},
      {"./app *.dat", "in.dat"},     {"./app $DATA/mesh", "case/mesh"},
      {"env A=1 nice ./app", "app"}, {"sh -c './app in.dat'", "app"},
      {"tool", "bin/tool"},          {"cd case && ./solver mesh", "case/mesh"},
      {"./wrapper", "app"},          {"./linked", "libmine.so"}};
  for (const auto& [command, file] : cases) {
    SCOPED_TRACE(command);
    const std::string text = fmt::format("command = \"{}\"{}", command, once);
    const std::string setting = "export PATH=$PWD/bin:$PATH DATA=case; ";
    EXPECT_EQ(study(text, setting), ran_one);
    EXPECT_EQ(study(text, setting), kept_one);
    EXPECT_THAT(
        sh(fmt::format("{}echo >> '{}'; gridcube study s.toml --out out --dry-run", setting, file))
            .out,
        AllOf(HasSubstr(" to do "), testing::ContainsRegex("Watched files: .*" + file)));
  }
}

TEST_F(Study, WatchesDeclaredInputsAndNotWhatARunWrites) {
  write_program(
      "app",
      "date +%N | tee \"$1\" data/restart >> \"$2\"\n((OMPI_COMM_WORLD_SIZE + PMI_SIZE == 1)) || "
      "date +%N > \"$3\"");
  const std::string text =
      "command = './app made old some'\nranks = [1, 2]\nrepeat = 2\ninputs = ['data', '*.cfg']";
  EXPECT_EQ(study(text, "mkdir data; touch old some data/mesh a.cfg"), Counts(2, 0, 0));
  EXPECT_EQ(study(text), Counts(0, 2, 0));
  EXPECT_EQ(study(text, "rm made; echo >> old; touch data/mesh"), Counts(0, 2, 0));
  EXPECT_THAT(sh("gridcube study s.toml --out out").out,
              HasSubstr("/tee, a.cfg, app, data/mesh\n"));
  EXPECT_EQ(study(text, "touch b.cfg"), Counts(2, 0, 0));
  EXPECT_THAT(refusal("command = './app'\nranks = 1\ninputs = 'absent'"),
              HasSubstr("s.toml:3: inputs: no file matches"));
}

TEST_F(Study, AnInputThatIsEditedDuringARunIsNotTakenForAnOutput) {
  write_program("app", "test -e edited || { touch edited; echo new >> \"$1\"; }");
  const std::string text = "command = './app in.dat'\nranks = 1\nrepeat = 2";
  EXPECT_EQ(study(text, "touch in.dat"), ran_one);
  EXPECT_EQ(study(text), ran_one);
  EXPECT_EQ(study(text), kept_one);
}

TEST_F(Study, OnePartsOutputIsAnothersInput) {
  const std::string text =
      fmt::format("{}[[part]]\ncommand = 'cp source mesh'\n[[part]]\ncommand = 'cat mesh'", once);
  EXPECT_EQ(study(text, "echo 1 > source"), Counts(2, 0, 0));
  EXPECT_EQ(study(text), Counts(0, 2, 0));
  EXPECT_EQ(study(text, "echo 2 > source"), Counts(2, 0, 0));
}

TEST_F(Study, FilesOfEachRankCountStillMakeOneCurve) {
  write_program("app", "cat \"$1\"");
  EXPECT_EQ(
      study("command = './app in{ranks}'\nranks = [1, 2]\nrepeat = 1\ntime_pattern = '(\\S+)'",
            "echo 8 > in1; echo 5 > in2"),
      Counts(2, 0, 0));
  const auto both = runs();
  EXPECT_EQ(both.at(0)["digest_command"], both.at(1)["digest_command"]);
  EXPECT_NE(both.at(0)["digest_own_files"], both.at(1)["digest_own_files"]);
}

TEST_F(Study, RecordsAgainOnlyWhenTheProgramOrItsInputChanges) {
  write_program("app",
                fmt::format("((OMPI_COMM_WORLD_RANK + PMI_RANK)) || echo >> launches\nexec {} tour",
                            mpi_tour));
  const auto launches_after = [&](const std::string& options, const std::string& before = ":") {
    EXPECT_EQ(study("record = './app in.dat'\nranks = 2\nrepeat = 3\n" + options, before), ran_one);
    return folder.read("launches").size();
  };
  EXPECT_EQ(launches_after("bandwidth = '1GB/s'", "touch in.dat"), 3);
  ASSERT_EQ(runs().size(), 1);
  EXPECT_EQ(runs()[0]["recordings"], 3);
  EXPECT_EQ(launches_after("bandwidth = '1MB/s'"), 3);
  EXPECT_EQ(runs().at(0)["bandwidth_bytes_per_s"], 1e6);
  EXPECT_EQ(launches_after("bandwidth = '1MB/s'", "echo >> in.dat"), 6);
}

TEST_F(Study, AnEmptyOrCutOffPointFileIsRunAgain) {
  const std::string text = "run = 'bench pi'\nclock = 'virtual'\nsize = 1e3\nranks = 2";
  EXPECT_EQ(study(text), ran_one);
  EXPECT_EQ(study(text, "truncate -s 0 out/points/*.h5"), ran_one);
  EXPECT_EQ(study(text, "truncate -s 900 out/points/*.h5"), ran_one);
  EXPECT_EQ(runs().size(), 1);
}

TEST_F(Study, AFolderOfTheFirstReleaseRunsAgainAndKeepsItsFiles) {
  EXPECT_EQ(study("run = 'bench pi'\nclock = 'virtual'\nsize = 1e3\nranks = 2",
                  "mkdir -p out/points; cp " SOURCE_DIR
                  "/tests/stored/1/balance.h5 out/points/0123456789abcdef.h5"),
            ran_one);
  EXPECT_EQ(runs().size(), 1);
  EXPECT_EQ(sh("gridcube export out/points/0123456789abcdef.*.unused").status, 0);
}

}  // namespace gridcube::test
