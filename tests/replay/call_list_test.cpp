#include <fstream>
#include <regex>
#include <set>

#include "cli/shell.hpp"

namespace gridcube::test {

TEST_F(Shell, EveryCallOfTheMpiLibraryIsModelledHarmlessOrRefused) {
  const auto calls_in = [&](const std::string& library, const char* kinds) {
    const Finished listed = sh(fmt::format(
        "nm -D --defined-only {} | sed -nE 's/.* [{}] P(MPIX?_[A-Z][A-Za-z0-9_]*).*/\\1/p'",
        library, kinds));
    const auto names = split(trim(listed.out), '\n');
    return std::set<std::string>(names.begin(), names.end());
  };
  const std::string recorder = BUILD_DIR "/libgridcube-record.so";
  const auto all =
      calls_in("$(ldd " + recorder + " | awk '/libmpi(ch)?\\.so/ { print $3 }')", "TW");
  const auto modelled = calls_in(recorder, "T");
  const auto refused = calls_in(recorder, "W");
  ASSERT_GT(all.size(), 400);

  std::string patterns;
  std::ifstream lines(SOURCE_DIR "/src/replay/recorder/harmless.txt");
  for (std::string line; std::getline(lines, line);)
    patterns += line.starts_with('#') ? "" : line + '|';
  patterns.pop_back();
  const std::regex harmless("^MPIX?_(" + patterns + ")");
  // What the standard says may move data or wait for another rank.
  const std::regex communicates(
      "[Ss]end|[Rr]ecv|[Pp]robe|[Bb]arrier|[Bb]cast|gather|[Gg]ather|[Ss]catter|[Aa]lltoall|[Rr]"
      "educe($|_[^l])|"
      "[Ss]can|_Wait|_Test($|a|s)|_Start|_Put|_Get($|_acc)|ccumulate|_fence|read$|read_(a|o|s)|"
      "write|Comm_i?dup|_split");
  for (const std::string& call : all) {
    const bool is_harmless = std::regex_search(call, harmless);
    EXPECT_EQ(modelled.count(call) + refused.count(call) + (is_harmless ? 1 : 0), 1) << call;
    const bool is_exception = call.ends_with("thread") || call.find("_T_") != std::string::npos;
    EXPECT_FALSE(is_harmless && !is_exception && std::regex_search(call, communicates)) << call;
  }
  EXPECT_TRUE(refused.contains("MPI_Win_lock") && modelled.contains("MPI_File_write_at_all"));
}

}  // namespace gridcube::test
