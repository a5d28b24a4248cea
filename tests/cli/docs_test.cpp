#include "cli/manual.hpp"
#include "cli/shell.hpp"

namespace gridcube::test {

class Docs : public Shell, public testing::WithParamInterface<std::string> {
 protected:
  // Empty if it is not for this test. The scripts are what builds and starts the tests.
  std::string command_for(const CodeBlock& block) const {
    if (block.language == "sh" && !block.text.starts_with("scripts/"))
      return "set -e\n" + block.text;
    if (block.language == "python") {
      folder.write("block.py", block.text);
      return "/usr/bin/python3 block.py";
    }
    if (block.language != "toml") return {};
    folder.write("block.toml", block.text);
    return block.text.find("[grid") == std::string::npos
               ? "gridcube study block.toml --dry-run"
               : "gridcube balance block.toml --clock virtual";
  }
};

TEST_P(Docs, CommandsRun) {
  std::filesystem::create_symlink(BUILD_DIR, folder.path() / "build");
  std::filesystem::create_symlink(SOURCE_DIR "/examples", folder.path() / "examples");
  int checked = 0;
  for (const CodeBlock& block : blocks_of(GetParam())) {
    const std::string command = command_for(block);
    if (command.empty()) continue;
    if (block.language == "python" && sh("/usr/bin/python3 -c 'import h5py'").status != 0)
      GTEST_SKIP() << "h5py is not installed";
    const Finished run = sh(command);
    EXPECT_EQ(run.status, 0) << block.text << run.err;
    if (block.language == "python") {
      EXPECT_THAT(run.out,
                  testing::ContainsRegex("none virtual [0-9.]+\nhierarchical virtual [0-9.]+"));
    }
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

const Texts pages_with_commands{"README",         "docs/calibration",  "docs/balancing",
                                "docs/diagnosis", "docs/farming",      "docs/formats",
                                "docs/hypercube", "docs/machines",     "docs/recording",
                                "docs/replay",    "docs/reservations", "docs/results",
                                "docs/slurm",     "docs/studies"};
INSTANTIATE_TEST_SUITE_P(Pages, Docs, testing::ValuesIn(pages_with_commands));

TEST(Manual, EveryBlockOfCommandsHasATest) {
  const Texts pages_with_consoles{"docs/calibration", "docs/installing", "docs/reservations",
                                  "docs/slurm"};
  for (const auto& file : std::filesystem::directory_iterator(SOURCE_DIR "/docs")) {
    const std::string page = "docs/" + file.path().stem().string();
    for (const CodeBlock& block : blocks_of(page)) {
      if (block.language.empty() || block.language == "cmake") continue;
      EXPECT_THAT(block.language == "console" ? pages_with_consoles : pages_with_commands,
                  testing::Contains(page));
    }
  }
}

// The test cluster keeps no accounts, so a stand-in prints a dump with the fields that are asked
// for.
TEST_F(Shell, TheManualsAccountingDumpIsRead) {
  const Finished run = sh(R"(sacct() {
      [[ $SLURM_TIME_FORMAT == %s && $* == *--parsable2* ]]; echo "${@: -1}" | tr , '|'
      echo '1|physics|main|1930294920|1930294920|1930294930|1930294990|00:01:00|00:05:00|2|8|COMPLETED'
    }
)" + console_of("docs/reservations"));
  EXPECT_THAT(run.out, HasSubstr("1 jobs on 100 nodes")) << run.err;
}

}  // namespace gridcube::test
