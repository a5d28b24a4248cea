#pragma once

#include "gridcube/results/run.hpp"
#include "reserve/demand_list.hpp"

namespace gridcube::reserve {

// The figures of one schedule.
Record summarise_schedule(const DemandList& list, std::span<const Fate> fates);

Table job_table(const DemandList& list, std::span<const Fate> fates);

}  // namespace gridcube::reserve
