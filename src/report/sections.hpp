#pragma once

#include "report/labels.hpp"

// Each adds what it can say of those runs that are of its kind.
namespace gridcube::report {

void add_scaling(Page& page, const Runs& all, double least_efficiency);
void add_links(Page& page, const Runs& all);
void add_validations(Page& page, const Runs& all);
void add_balancing(Page& page, const Runs& all);
void add_farms(Page& page, const Runs& all);
void add_reservations(Page& page, const Runs& all);
void add_how_to_repeat(Page& page, const Runs& all);

}  // namespace gridcube::report
