#pragma once

#include "gridcube/balance/policy.hpp"

namespace gridcube::balance {

// What gains are measured against.
inline constexpr std::string_view baseline_policy = "none";

// For runs whose tasks are all where they will run, so that seats have nothing to do or to report.
std::unique_ptr<Policy> make_passive(Level level);
std::unique_ptr<Policy> make_hierarchical(Level level);
std::unique_ptr<Policy> make_central(Level level);
std::unique_ptr<Policy> make_stealing(Level level);

}  // namespace gridcube::balance
