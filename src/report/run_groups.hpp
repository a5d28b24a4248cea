#pragma once

#include <functional>

#include "report/stored_run.hpp"

namespace gridcube::report {

using Runs = std::vector<const StoredRun*>;

// In the order of first appearance.
std::vector<Runs> group_runs(const Runs& runs,
                             const std::function<std::string(const Record&)>& key);

Runs runs_with(const Runs& runs, std::string_view attribute);

// Names each of some runs by the options in which they differ. The seed is never one of those.
class Namer {
 public:
  // `ignored` are options' names, as in `option_NAME`.
  Namer(const Runs& runs, const Texts& ignored);

  // Like `size 1e6, delay 10`; empty if they differ in nothing.
  std::string operator()(const Record& run) const;

 private:
  Texts keys_;
};

// `measured, wall clock` or `emulated, virtual clock`.
std::string clock_label(const Record& run);

// What was real in a run, and what its model was.
std::string describe_machine(const Record& run);

Numbers values_of(const Runs& runs, std::string_view key);

}  // namespace gridcube::report
