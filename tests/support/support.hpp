#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "gridcube/core/process.hpp"
#include "gridcube/runtime/sweep.hpp"

namespace gridcube::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

World& world();

// The text of the Error that `action` throws, or `no error`.
std::string error_of(const std::function<void()>& action);

class Scratch : public ScratchFolder {
 public:
  std::filesystem::path write(const std::string& name, std::string_view text) const;
  std::string read(const std::string& name) const;
  // Sorted, hidden ones too.
  Texts files() const;
};

std::string case_file(const std::string& name);
// Empty if the public traces are not at hand.
std::string data_file(const std::string& name);

#define SKIP_WITHOUT(file) \
  if ((file).empty()) GTEST_SKIP() << "set GRIDCUBE_DATA to run tests on public traces"

// Runs a subject as a command would, with options written like `--name value`, and gives the runs.
std::vector<Run> runs_of(const Subject& subject, std::string_view options, World& on = world());

}  // namespace gridcube::test
