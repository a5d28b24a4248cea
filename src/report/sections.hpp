#pragma once

#include "report/labels.hpp"

// Each adds what it can say of those runs that are of its kind.
namespace gridcube::report {

void add_scaling(Page& page, const Runs& all, double least_efficiency);
void add_links(Page& page, const Runs& all);
void add_validations(Page& page, const Runs& all);
void add_farms(Page& page, const Runs& all);
void add_how_to_repeat(Page& page, const Runs& all);

// These say whether any of their runs has the baseline's policy.
bool add_balancing(Page& page, const Runs& all, const std::string& baseline);
bool add_reservations(Page& page, const Runs& all, const std::string& baseline);

// The compute that `run` would need if more ranks did no more work, over what it does need.
std::optional<double> computation_scaling(const Record& baseline, const Record& run);
// Of the runs of one curve.
void add_diagnosis(Page& page, const Runs& curve, const std::string& name);

}  // namespace gridcube::report
