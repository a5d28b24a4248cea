#pragma once

#include <span>

#include "gridcube/reserve/manager.hpp"

namespace gridcube::reserve {

std::optional<Time> find_fit(const Calendar& calendar, Window window, const Booking& booking,
                             Placement placement);

// Looks for starts, each in its window, at which all of `bookings` fit into `calendar`, which holds
// none of them. On success they are added at those starts; otherwise the calendar is as it was.
// Each trial placement takes one of `steps`.
bool rearrange(Calendar& calendar, std::span<Booking> bookings, std::int64_t& steps);

}  // namespace gridcube::reserve
