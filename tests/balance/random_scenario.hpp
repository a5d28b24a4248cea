#pragma once

#include <vector>

#include "gridcube/balance/scenario.hpp"

namespace gridcube::test {

// A small uneven grid with tasks of every kind, which most often also changes as they run.
balance::Scenario random_scenario(std::uint64_t seed);

// From 1 to `last`, unless GRIDCUBE_SEEDS=FIRST..LAST replays a failure or tries more.
std::vector<std::uint64_t> test_seeds(int last);

}  // namespace gridcube::test
