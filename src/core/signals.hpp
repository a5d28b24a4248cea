#pragma once

#include <csignal>
#include <initializer_list>

#include "gridcube/core/time.hpp"

namespace gridcube {

// Keeps from this thread, for as long as it lives, the signals that ask a process to end.
class HeldSignals {
 public:
  HeldSignals(std::initializer_list<int> others = {});
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  // Takes the next of them, or gives 0 if none comes in time.
  int wait(Duration longest) const;

 private:
  sigset_t held_{};
  sigset_t before_{};
};

// For a new child, which inherits what its parent held.
void release_all_signals();

}  // namespace gridcube
