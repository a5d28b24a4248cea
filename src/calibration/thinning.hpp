#pragma once

#include "calibration/measurement.hpp"

namespace gridcube::calibration {

// Leaves out sizes of the largest collectives, or all of their sizes, until emulating each point
// once takes no more than about that many messages. A note says what went.
void thin_out(Measurements& measurements, double most_messages);

}  // namespace gridcube::calibration
