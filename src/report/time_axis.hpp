#pragma once

#include "report/plot.hpp"

// Axes whose data is in seconds, and whose tics say `10 ms`, `6 h` or `2 d`. `axis` is `x`, `y` or
// `cb`.
namespace gridcube::report {

void set_linear_time_axis(Plot& plot, std::string_view axis, double from_s, double to_s);

// With room around the values. It is logarithmic if they span decades, and else starts at 0.
void fit_time_axis(Plot& plot, std::string_view axis, const Numbers& values_s);

}  // namespace gridcube::report
