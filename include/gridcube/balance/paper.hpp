#pragma once

#include "gridcube/balance/balance.hpp"

namespace gridcube::balance {

// `gridcube paper`: the nine columns of the balancing paper's two tables, on the fitted scenario
// and the virtual clock. Each run also carries the paper's own figures, under keys that start
// `paper_`.
const Subject& paper_subject();

}  // namespace gridcube::balance
