#pragma once

#include "farm/farm_state.hpp"
#include "gridcube/balance/scenario.hpp"

namespace gridcube::farm {

// A farm's summary and tables, on rank 0. There is no result if nothing was left to run.
Run make_run(const World& world, const balance::Scenario& scenario,
             const std::optional<balance::Result>& result, const FarmState& state);

}  // namespace gridcube::farm
