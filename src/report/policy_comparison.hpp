#pragma once

#include "report/page.hpp"
#include "report/run_groups.hpp"

namespace gridcube::report {

struct Measure {
  std::string key;
  // Like `mean response`.
  std::string name;
};

// Draws a time under each policy, and its ratio to the baseline's time for the same seed. An empty
// `baseline` is `none`, or else the first policy. False if a named one is not among them.
bool compare_policies(Page& page, const Runs& runs, const Measure& measure, std::string baseline);

}  // namespace gridcube::report
