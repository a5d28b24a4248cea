#include "gridcube/runtime/stop_request.hpp"

#include <atomic>

#include "gridcube/core/error.hpp"

namespace gridcube {
namespace {

std::atomic<bool> stop_is_requested = false;

}  // namespace

void request_stop() { stop_is_requested = true; }
bool stop_requested() { return stop_is_requested.load(std::memory_order_relaxed); }

void throw_if_stop_requested() {
  if (stop_requested()) throw Error(Fault::stopped, "stopped by a signal.");
}

}  // namespace gridcube
