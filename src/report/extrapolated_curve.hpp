#pragma once

#include <cmath>

#include "gridcube/report/extrapolation.hpp"
#include "report/run_groups.hpp"

namespace gridcube::report {

// Of the diagnosed runs of one curve, the mean at each count, in rising order.
std::vector<TimeAtCount> times_by_count(const Runs& curve);

// Empty unless the curve is emulated, and has enough counts up to that one, the last on several
// nodes.
std::optional<Extrapolation> extrapolation_of(const Runs& curve, double up_to = INFINITY);

// A sentence on the largest count that keeps the efficiency.
std::string describe_limit(const Extrapolation& extrapolation, double least_efficiency);

}  // namespace gridcube::report
