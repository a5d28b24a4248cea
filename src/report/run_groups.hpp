#pragma once

#include <functional>

#include "report/stored_run.hpp"

namespace gridcube::report {

using Runs = std::vector<const StoredRun*>;

Runs all_of(std::span<const StoredRun> runs);
Runs runs_of_kind(const Runs& runs, std::initializer_list<RunKind> kinds);
Runs runs_with(const Runs& runs, std::string_view attribute);

// In the order of first appearance.
std::vector<Runs> group_runs(const Runs& runs,
                             const std::function<std::string(const Record&)>& key);

Numbers values_of(const Runs& runs, std::string_view key);

// What sets some runs apart from each other: their fingerprints, and what they were measured on.
class Differences {
 public:
  // `ignored` names ingredients, like `seed` or `nodes`.
  Differences(const Runs& runs, std::vector<std::string_view> ignored);

  // The runs that are samples of the same thing.
  std::vector<Runs> groups(const Runs& runs) const;

  // Like `size 1e6, delay 10`; empty if the runs of this clock differ in nothing.
  std::string name(const Record& run) const;

  // The attributes in which any two runs differ, but for the clock. A digest is among them only
  // where the name of its file does not tell already.
  const Texts& keys() const { return keys_; }

 private:
  std::string identity(const Record& run) const;

  std::vector<std::string_view> ignored_;
  Texts keys_;
  // Those of `keys_` that differ between runs of one clock.
  Texts named_;
  bool splits_by_hosts_ = false;
};

// For the curves of timed runs, whose points differ in their node count and its recording or files.
Differences curve_differences(const Runs& runs);

}  // namespace gridcube::report
