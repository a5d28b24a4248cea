#pragma once

namespace gridcube {

// Asks the run in progress, and any later one, to end on all ranks with `Fault::stopped`. Safe in a
// signal handler.
void request_stop();
bool stop_requested();
void throw_if_stop_requested();

}  // namespace gridcube
