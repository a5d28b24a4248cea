#pragma once

#include "gridcube/balance/policy.hpp"

namespace gridcube::balance {

std::unique_ptr<Policy> make_hierarchical(Level level);

}  // namespace gridcube::balance
