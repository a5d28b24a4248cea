#pragma once

#include "report/plot.hpp"

namespace gridcube::report {

// From the table of `gridcube validate`.
Plot validation_plot(const Table& comparisons);

// From its summary.
std::string describe_score(const Record& validation);

}  // namespace gridcube::report
