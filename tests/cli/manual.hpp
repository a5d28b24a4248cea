#pragma once

#include <fstream>

#include "support/support.hpp"

namespace gridcube::test {

struct CodeBlock {
  std::string language;
  std::string text;
};

inline std::vector<CodeBlock> blocks_of(const std::string& page) {
  std::vector<CodeBlock> blocks;
  std::ifstream lines(fmt::format(SOURCE_DIR "/{}.md", page));
  bool inside = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      inside = !inside;
      if (inside) blocks.push_back({line.substr(3)});
    } else if (inside) {
      blocks.back().text += line + "\n";
    }
  }
  return blocks;
}

// The page's `console` blocks as one script. They need a cluster, a package tool or real cores, so
// a test that provides those runs them.
inline std::string console_of(const std::string& page) {
  std::string script =
      "set -e; HOME=$PWD; ln -s '" BUILD_DIR "' build; ln -s '" SOURCE_DIR "'/{examples,slurm} .\n";
  for (const CodeBlock& block : blocks_of(page)) {
    if (block.language == "console") script += block.text;
  }
  return script;
}

}  // namespace gridcube::test
