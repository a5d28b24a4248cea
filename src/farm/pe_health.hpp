#pragma once

#include <cstdint>
#include <vector>

#include "gridcube/platform/grid.hpp"

namespace gridcube::farm {

// Tells a PE that fails everything from a list whose commands fail. A failure is quick, so such a
// PE would otherwise take most of the list. It is set aside, but gets one more command each time
// that the others' successes have about doubled, so a wrong guess mends itself.
class PeHealth {
 public:
  // Fewer failures in a row are never held against a PE.
  static constexpr int shortest_streak = 3;

  explicit PeHealth(int pes) : records_(pes), clean_(pes) {}

  void note(PeId pe, bool succeeded);

  // Never true of all PEs.
  bool is_set_aside(PeId pe) const;
  // It looks broken, and others have succeeded meanwhile.
  bool is_to_blame(PeId pe) const;
  std::int64_t failures_in_a_row(PeId pe) const { return records_[pe].streak; }
  // How many PEs' last command did not fail.
  int clean() const { return clean_; }

 private:
  struct PeRecord {
    bool has_succeeded = false;
    std::int64_t streak = 0;
    // All PEs' successes at the streak's first and last failure.
    std::int64_t successes_at_first = 0;
    std::int64_t successes_at_last = 0;
  };

  double failure_rate() const;
  bool looks_broken(const PeRecord& record) const;

  std::vector<PeRecord> records_;
  int clean_;
  int in_streak_ = 0;
  std::int64_t successes_ = 0;
  // Those after which the same PE succeeded, and which were thus the commands' own.
  std::int64_t ordinary_failures_ = 0;
};

}  // namespace gridcube::farm
