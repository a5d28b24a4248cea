#pragma once

#include "gridcube/network/job.hpp"
#include "gridcube/results/run.hpp"

namespace gridcube::network {

struct Verdict {
  // One word, from the list in docs/diagnosis.md.
  std::string limit;
  std::string sentences;
};

// Names what a profiled execution loses most to, and where. `summary` may have `jitter_s`.
Verdict judge(const Job& job, const Execution& execution, const Record& summary);

}  // namespace gridcube::network
