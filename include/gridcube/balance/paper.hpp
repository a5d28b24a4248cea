#pragma once

#include "gridcube/balance/balance.hpp"

namespace gridcube::balance {

Parameters paper_parameters();

// Collective. The nine columns of the balancing paper's two tables, on the fitted scenario and the
// virtual clock. Each run also carries the paper's own figures, under keys that start `paper_`.
void reproduce_paper(World& world, const Settings& options, const RunSink& sink);

}  // namespace gridcube::balance
