#include <pwd.h>
#include <unistd.h>

#include <algorithm>

#include "cli/booking_display.hpp"
#include "cli/command.hpp"
#include "cli/text_table.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "gridcube/reserve/parameters.hpp"

namespace gridcube::cli {
namespace {

using reserve::Entry;

namespace booking {

constexpr auto single = Parameter::Form::single;
constexpr Parameter calendar{"calendar", "", "", "The calendar's file", single};
constexpr Parameter id{"id", "", "", "The booking", single};
constexpr Parameter nodes{"nodes", "", "", "How many", single};
constexpr Parameter duration{"duration", "", "", "Like 90min, 2h30m or 1-12:00:00", single};
constexpr Parameter jobs{"jobs", "", "1", "Several such jobs, all granted or none", single};
constexpr Parameter earliest{"earliest-start", "", "now",
                             "Like 2031-03-03T09:00, `tomorrow 9am` or now+2h", single};
constexpr Parameter latest{"latest-start", "", "", "Without this or --deadline, a booking is rigid",
                           single};
constexpr Parameter deadline{"deadline", "", "", "The latest end", single};
constexpr Parameter user{"user", "", "", "The default is your login name", single};
constexpr Parameter zone{"time-zone", "", "",
                         "Like Europe/Berlin; the default is the calendar's, or else your own",
                         single};
constexpr Parameter past{"all", "", "", "Also those that have ended", Parameter::Form::flag};

}  // namespace booking

// What every verb but `init` starts from.
struct Visit {
  explicit Visit(const Settings& given)
      : settings(given),
        calendar(given.text(booking::calendar)),
        zone(given.has(booking::zone) ? given.text(booking::zone) : calendar.setup().time_zone) {}

  std::optional<Time> time(const Parameter& option) const {
    return settings.find(option, [&](std::string_view text) { return zone.parse(text, now); });
  }

  // With no end to the window, `open_ended` leaves it open, and otherwise it is rigid.
  reserve::Request request(bool open_ended) const {
    const auto count = [&](const Parameter& option, std::int64_t most) {
      return static_cast<std::int32_t>(settings.require(option, whole_in(1, most)));
    };
    reserve::Request wanted{{},
                            settings.require(booking::duration, parse_positive_duration),
                            count(booking::nodes, calendar.setup().nodes),
                            count(booking::jobs, limits::jobs_in_request)};
    if (settings.has(booking::latest))
      settings.refuse(booking::deadline, "--latest-start already ends the window.");
    const auto deadline = time(booking::deadline);
    const Time earliest = time(booking::earliest).value_or(now);
    const Time latest = deadline
                            ? *deadline - wanted.duration
                            : time(booking::latest).value_or(open_ended ? end_of_time : earliest);
    if (latest < std::max(earliest, now)) {
      throw bad_input(
          "the window ends before it starts: the latest start would be {}, which is {}.\nGive a "
          "later --earliest-start, --latest-start or --deadline.",
          zone.brief(latest), latest < earliest ? "before " + zone.brief(earliest) : "past");
    }
    wanted.window = {earliest, latest};
    return wanted;
  }

  void show(std::string_view lead, const std::vector<Entry>& entries) const {
    for (const Entry& entry : entries) fmt::print("{} {}\n", lead, describe_booking(entry, zone));
  }

  const Settings& settings;
  reserve::SharedCalendar calendar;
  TimeZone zone;
  Time now = date_now();
  bool json = settings.flag(json_parameter);
};

std::string parse_user(std::string_view text) {
  if (text.empty() || text.size() > 100 ||
      std::ranges::any_of(text, [](unsigned char letter) { return std::iscntrl(letter) != 0; })) {
    throw bad_input("{} is not a name.\nUse up to 100 printable characters.", quote(text));
  }
  return std::string(text);
}

Integers ids_of(const std::vector<Entry>& entries) {
  Integers ids;
  for (const Entry& entry : entries) ids.push_back(entry.id);
  return ids;
}

[[noreturn]] void refuse_request(const Visit& visit, const reserve::Receipt& receipt) {
  const auto nearest =
      receipt.nearest_start ? std::optional{visit.zone.iso(*receipt.nearest_start)} : std::nullopt;
  if (visit.json)
    fmt::print("{}\n", to_json(Record{}
                                   .set("accepted", false)
                                   .set("in_the_way", ids_of(receipt.in_the_way))
                                   .set("nearest_start", nearest)));
  std::string text = "there is no room in that window, and nothing was changed.";
  for (const Entry& entry : receipt.in_the_way)
    text += "\nIn the way: " + describe_booking(entry, visit.zone);
  if (nearest) text += fmt::format("\nThe nearest start that fits is {}.", *nearest);
  throw run_failed("{}", text);
}

void init_calendar(const Settings& settings) {
  const reserve::SharedCalendar::Setup setup{
      static_cast<std::int32_t>(settings.require(booking::nodes, whole_in(1, limits::nodes))),
      settings.get(reserve::parameter::placement,
                   one_of<reserve::Placement>(reserve::placement_names)),
      settings.find(booking::zone, [](std::string_view name) { return TimeZone(name).name(); })
          .value_or("")};
  const std::string file = settings.text(booking::calendar);
  reserve::SharedCalendar::create(file, setup);
  if (settings.flag(json_parameter))
    return fmt::print("{}\n", to_json(Record{}.set("calendar", file).set("nodes", setup.nodes)));
  fmt::print("{} is an empty calendar of {} nodes.\n", file, setup.nodes);
}

void book_nodes(const Settings& settings) {
  Visit visit(settings);
  const passwd* account = getpwuid(getuid());
  const std::string user =
      settings.find(booking::user, parse_user)
          .value_or(account != nullptr ? account->pw_name : std::to_string(getuid()));
  const reserve::Receipt receipt = visit.calendar.book(visit.request(false), user, visit.now);
  if (receipt.granted.empty()) refuse_request(visit, receipt);
  if (!visit.json) {
    visit.show("Granted", receipt.granted);
    return visit.show("Shifted", receipt.shifted);
  }
  for (const Entry& entry : receipt.granted) {
    fmt::print("{}\n", to_json(booking_record(entry, visit.zone)
                                   .set("accepted", true)
                                   .set("shifted", ids_of(receipt.shifted))));
  }
}

void query_nodes(const Settings& settings) {
  const Visit visit(settings);
  reserve::Request request = visit.request(true);
  constexpr std::size_t most_options = 5;
  const auto options = visit.calendar.options(request, visit.now, most_options);
  const auto show = [&](reserve::Window starts, std::size_t shifts) {
    const bool open = starts.latest == end_of_time;
    if (visit.json) {
      return fmt::print("{}\n",
                        to_json(Record{}
                                    .set("start", visit.zone.iso(starts.earliest))
                                    .set("latest", open ? Value{} : visit.zone.iso(starts.latest))
                                    .set("end", visit.zone.iso(starts.earliest + request.duration))
                                    .set("shifts", static_cast<std::int64_t>(shifts))));
    }
    std::string rest = open ? " or any time after" : " or up to " + visit.zone.brief(starts.latest);
    if (starts.latest == starts.earliest)
      rest =
          shifts > 0 ? fmt::format(", by shifting {} other{}", shifts, shifts == 1 ? "" : "s") : "";
    fmt::print("Start at {}{}\n", visit.zone.brief(starts.earliest), rest);
  };

  // Shifting may give an earlier start than any that is free now.
  if (!options.empty()) request.window.latest = options.front().earliest - std::chrono::seconds{1};
  const reserve::Receipt sooner = visit.calendar.rehearse(request, visit.now);
  if (sooner.granted.empty() && options.empty()) refuse_request(visit, sooner);
  if (!sooner.granted.empty())
    show({sooner.granted[0].booking.start, sooner.granted[0].booking.start}, sooner.shifted.size());
  for (const reserve::Window starts : options) show(starts, 0);
}

void cancel_booking(const Settings& settings) {
  Visit visit(settings);
  const std::int64_t id = settings.get(booking::id, whole_in(1, INT64_MAX));
  const std::vector<Entry> shifted = visit.calendar.cancel(id, visit.now);
  if (visit.json)
    return fmt::print("{}\n",
                      to_json(Record{}.set("cancelled", id).set("shifted", ids_of(shifted))));
  fmt::print("Cancelled booking {}\n", id);
  visit.show("Shifted back", shifted);
}

void list_bookings(const Settings& settings) {
  const Visit visit(settings);
  const std::vector<Entry> entries =
      visit.calendar.entries(settings.flag(booking::past) ? Time{} : visit.now);
  if (!visit.json) return print_bookings(entries, visit.calendar.setup().nodes, visit.zone);
  for (const Entry& entry : entries) fmt::print("{}\n", to_json(booking_record(entry, visit.zone)));
}

Command verb(std::string_view name, std::string_view help, std::vector<const Parameter*> options,
             void (*act)(const Settings&)) {
  options.insert(options.begin(), &booking::calendar);
  options.insert(options.end(), {&booking::zone, &json_parameter});
  return {name,
          help,
          std::move(options),
          {&booking::calendar, &booking::id},
          "",
          [act](const Invocation& invocation) {
            if (invocation.world.is_root()) act(invocation.settings);
          }};
}

}  // namespace

std::vector<Command> reserve_commands() {
  using namespace booking;
  return {{"reserve", "Share nodes through a calendar of flexible bookings"},
          verb("reserve init", "Make an empty calendar", {&nodes, &reserve::parameter::placement},
               init_calendar),
          verb("reserve book", "Book nodes, shifting others within their windows if need be",
               {&nodes, &duration, &jobs, &earliest, &latest, &deadline, &user}, book_nodes),
          verb("reserve query", "Show when nodes could be had",
               {&nodes, &duration, &jobs, &earliest, &latest, &deadline}, query_nodes),
          verb("reserve cancel", "Withdraw a booking", {&id}, cancel_booking),
          verb("reserve list", "Show the bookings", {&past}, list_bookings)};
}

}  // namespace gridcube::cli
