#include <fstream>

#include "cli/shell.hpp"

namespace gridcube::test {

// Every `sh` block must run and every `toml` block must be read. A `console` block needs a cluster,
// other people's data or minutes, and a test of its own covers it.
class Docs : public Shell, public testing::WithParamInterface<const char*> {
 protected:
  void check(const std::string& language, const std::string& block) {
    if (language == "sh" && block.find("scripts/") == std::string::npos) {
      const Finished run = sh("set -e\n" + block);
      EXPECT_EQ(run.status, 0) << block << run.err;
      ++checked;
    } else if (language == "toml") {
      folder.write("block.toml", block);
      const bool study = block.find("[grid") == std::string::npos;
      const Finished run = sh(study ? "gridcube study block.toml --dry-run"
                                    : "gridcube balance block.toml --clock virtual");
      EXPECT_EQ(run.status, 0) << block << run.err;
    }
  }

  int checked = 0;
};

TEST_P(Docs, CommandsRun) {
  std::filesystem::create_symlink(BUILD_DIR, folder.path() / "build");
  std::filesystem::create_symlink(SOURCE_DIR "/examples", folder.path() / "examples");
  std::ifstream page(fmt::format(SOURCE_DIR "/{}.md", GetParam()));
  std::string language;
  std::string block;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("```")) {
      check(std::exchange(language, line.substr(3)), std::exchange(block, {}));
    } else {
      block += line + "\n";
    }
  }
  EXPECT_GT(checked, 0);
}

INSTANTIATE_TEST_SUITE_P(Pages, Docs,
                         testing::Values("README", "docs/balancing", "docs/hypercube",
                                         "docs/results", "docs/farming", "docs/replay",
                                         "docs/studies", "docs/reservations"));

}  // namespace gridcube::test
