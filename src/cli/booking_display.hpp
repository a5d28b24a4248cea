#pragma once

#include <span>

#include "gridcube/core/dates.hpp"
#include "gridcube/reserve/shared_calendar.hpp"
#include "gridcube/results/run.hpp"

namespace gridcube::cli {

Record booking_record(const reserve::Entry& entry, const TimeZone& zone);

// `booking 3 (ana): 4 nodes, 2031-03-03 09:00 to 2031-03-03 11:00`.
std::string describe_booking(const reserve::Entry& entry, const TimeZone& zone);

// A table, and a row of time slots for each booking and for the nodes in use.
void print_bookings(std::span<const reserve::Entry> entries, std::int32_t nodes,
                    const TimeZone& zone);

}  // namespace gridcube::cli
