#pragma once

#include "gridcube/balance/policy.hpp"

namespace gridcube::balance {

std::unique_ptr<Policy> make_hierarchical(Level level);
std::unique_ptr<Policy> make_central(Level level);
std::unique_ptr<Policy> make_stealing(Level level);

}  // namespace gridcube::balance
