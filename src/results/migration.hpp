#pragma once

#include "gridcube/results/run.hpp"

namespace gridcube {

// Adds to the attributes of a run of format version 1 what version 2 stores: its kind, its
// ingredients, their fingerprint, and the baseline of its speedup.
void migrate_from_version_1(Record& run);

}  // namespace gridcube
