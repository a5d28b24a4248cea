#include "cli/booking_display.hpp"

#include <algorithm>

#include "cli/text_table.hpp"

namespace gridcube::cli {
namespace {

using reserve::Entry;
using reserve::Interval;

void print_slots(std::span<const Entry> entries, std::int32_t nodes, const TimeZone& zone) {
  constexpr int columns = 64;
  Interval shown{never, {}};
  reserve::Calendar calendar(nodes);
  for (const Entry& entry : entries) {
    shown = {std::min(shown.begin, entry.booking.start),
             std::max(shown.end, entry.booking.interval().end)};
    calendar.add(entry.booking.interval(), entry.booking.nodes);
  }
  // Windows too, as far as they do not squeeze the bookings out of sight.
  const Duration margin = shown.end - shown.begin;
  for (const Interval booked = shown; const Entry& entry : entries) {
    const Interval reach = entry.booking.reach();
    shown = {std::clamp(reach.begin, booked.begin - margin, shown.begin),
             std::clamp(reach.end, shown.end, booked.end + margin)};
  }
  const Duration step = (shown.end - shown.begin + Duration{columns - 1}) / columns;
  const auto print_row = [&](const std::string& label, auto mark) {
    std::string row;
    for (int column = 0; column < columns; ++column)
      row += mark(Interval{shown.begin + column * step, shown.begin + (column + 1) * step});
    fmt::print("  {:>6} |{}|\n", label, row);
  };

  fmt::print("\n  {:6} {:<{}}{:>{}}\n", "", zone.brief(shown.begin), columns / 2 + 1,
             zone.brief(shown.end), columns / 2 + 1);
  for (const Entry& entry : entries) {
    print_row(std::to_string(entry.id), [&](Interval slot) {
      if (slot.overlaps(entry.booking.interval())) return '#';
      return slot.overlaps(entry.booking.reach()) ? '-' : ' ';
    });
  }
  print_row("in use", [&](Interval slot) {
    constexpr std::string_view marks = " .:oO@";
    // The most that stay free throughout give the mark.
    for (std::int64_t level = 0; level < 5; ++level) {
      const auto free =
          static_cast<std::int32_t>(std::max<std::int64_t>(nodes - nodes * level / 4, 1));
      if (calendar.fits(slot.begin, step, free)) return marks[level];
    }
    return marks.back();
  });
  fmt::print(
      "  # booked, - its window; in use: . up to a quarter, : half, o three quarters, O more, @ "
      "all\n");
}

}  // namespace

Record booking_record(const Entry& entry, const TimeZone& zone) {
  const reserve::Booking& booking = entry.booking;
  return Record{}
      .set("id", entry.id)
      .set("job", entry.job)
      .set("user", entry.user)
      .set("nodes", booking.nodes)
      .set("start", zone.iso(booking.start))
      .set("end", zone.iso(booking.interval().end))
      .set("earliest", zone.iso(booking.window.earliest))
      .set("latest", zone.iso(booking.window.latest));
}

std::string describe_booking(const Entry& entry, const TimeZone& zone) {
  return fmt::format("booking {} ({}): {} node{}, {} to {}", entry.id, entry.user,
                     entry.booking.nodes, entry.booking.nodes == 1 ? "" : "s",
                     zone.brief(entry.booking.start), zone.brief(entry.booking.interval().end));
}

void print_bookings(std::span<const Entry> entries, std::int32_t nodes, const TimeZone& zone) {
  fmt::print("{} nodes; times are in {}.\n", nodes, zone.name());
  if (entries.empty()) return fmt::print("Nothing is booked.\n");
  std::vector<Record> rows;
  for (const Entry& entry : entries) {
    const reserve::Booking& booking = entry.booking;
    rows.push_back(booking_record(entry, zone)
                       .set("start", zone.brief(booking.start))
                       .set("end", zone.brief(booking.interval().end))
                       .set("earliest", zone.brief(booking.window.earliest))
                       .set("latest", zone.brief(booking.window.latest)));
  }
  print_table(rows, {{"id", "id"},
                     {"user", "user"},
                     {"nodes", "nodes"},
                     {"start", "start"},
                     {"end", "end"},
                     {"earliest start", "earliest"},
                     {"latest start", "latest"}});
  print_slots(entries, nodes, zone);
}

}  // namespace gridcube::cli
