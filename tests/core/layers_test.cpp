#include <fstream>
#include <map>

#include "support/support.hpp"

namespace gridcube::test {

TEST(Layers, EveryIncludePointsDown) {
  const std::map<std::string, int> rows{
      {"core", 0},    {"platform", 1},    {"workload", 1}, {"results", 1}, {"runtime", 2},
      {"network", 3}, {"balance", 4},     {"cube", 4},     {"reserve", 4}, {"report", 5},
      {"farm", 5},    {"calibration", 5}, {"replay", 5},   {"study", 6},   {"cli", 7}};
  int includes = 0;
  for (const std::filesystem::path top : {SOURCE_DIR "/src", SOURCE_DIR "/include/gridcube"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(top)) {
      const std::string layer = *entry.path().lexically_relative(top).begin();
      std::ifstream file(entry.is_regular_file() ? entry.path() : "");
      for (std::string line; std::getline(file, line);) {
        if (!line.starts_with("#include \"")) continue;
        line =
            line.substr(line.find(line.find("\"gridcube/") == std::string::npos ? '"' : '/') + 1);
        const std::string included = line.substr(0, line.find('/'));
        EXPECT_TRUE(included == layer || rows.at(included) < rows.at(layer))
            << entry.path() << " includes " << line;
        ++includes;
      }
    }
  }
  EXPECT_GT(includes, 100);
}

}  // namespace gridcube::test
