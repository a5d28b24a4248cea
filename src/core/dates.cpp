#include "gridcube/core/dates.hpp"

#include <absl/time/time.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <ctime>
#include <regex>

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube {
namespace {

using Seconds = std::chrono::seconds;

std::optional<absl::CivilDay> read_day(const std::string& text) {
  const auto read_as = [&](const char* format) {
    std::tm fields{};
    const char* end = strptime(text.c_str(), format, &fields);
    const absl::CivilDay day(fields.tm_year + 1900, fields.tm_mon + 1, fields.tm_mday);
    const bool whole =
        end != nullptr && *end == '\0' && day.day() == fields.tm_mday && day.year() >= 1000;
    return whole ? std::optional{day} : std::nullopt;
  };
  for (const char* format :
       {"%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d %Y", "%b %d, %Y"}) {
    if (const auto day = read_as(format)) return day;
  }
  const auto day_first = read_as("%d/%m/%Y");
  const auto month_first = read_as("%m/%d/%Y");
  if (day_first && month_first && day_first != month_first) {
    throw bad_input("{} could have its day or its month first.\nWrite it as YEAR-MONTH-DAY.",
                    quote(text));
  }
  return day_first ? day_first : month_first;
}

// The parts of `DAY [TIME [am|pm]] [ZONE]`.
struct DateParts {
  std::string day;
  Seconds of_day{};
  std::string zone;
};

std::optional<DateParts> take_apart(const std::string& text) {
  // Dumps hold millions in this form, for which the pattern is slow.
  std::tm fields{};
  if (const char* end =
          text.size() == 19 && text[10] == 'T' ? strptime(&text[11], "%T", &fields) : nullptr;
      end != nullptr && *end == '\0')
    return DateParts{text.substr(0, 10),
                     Seconds{(fields.tm_hour * 60 + fields.tm_min) * 60 + fields.tm_sec}};

  static const std::regex form(
      R"((.*?)(?:(?:^|[T ]|, )\s*(\d{1,2})(?::(\d\d)(?::(\d\d)(?:\.0+)?)?|(?= ?[ap]m)) ?([ap]m)?\s*([+-]\d\d(?::?\d\d)?|Z)?)?(?:\s+(UTC|GMT|[a-z]+/[\w/+-]+))?)",
      std::regex::icase);
  std::smatch match;
  constexpr std::size_t longest = 100;
  if (text.size() > longest || !std::regex_match(text, match, form)) return std::nullopt;
  const auto number = [&](int group) { return match[group].matched ? std::stoi(match[group]) : 0; };
  int hour = number(2);
  if (hour > (match[5].matched ? 12 : 24) || number(3) > 59 || number(4) > 59) return std::nullopt;
  if (match[5].matched) hour = hour % 12 + (lower_case(match.str(5)) == "pm" ? 12 : 0);
  return DateParts{std::string(trim(match.str(1))),
                   Seconds{(hour * 60 + number(3)) * 60 + number(4)},
                   match.str(match[6].matched ? 6 : 7)};
}

Seconds read_offset(std::string text) {
  std::erase(text, ':');
  const int minutes =
      std::stoi(text.substr(1, 2)) * 60 + (text.size() > 3 ? std::stoi(text.substr(3)) : 0);
  return std::chrono::minutes{text[0] == '-' ? -minutes : minutes};
}

absl::Time instant_of(Time time) {
  return absl::FromUnixSeconds(std::chrono::floor<Seconds>(time).count());
}

// With `now`, a time of day alone is today's.
std::optional<absl::CivilDay> name_day(const std::string& text, std::optional<Time> now,
                                       absl::TimeZone zone) {
  const std::string word = lower_case(text);
  if (!now || (!word.empty() && word != "today" && word != "tomorrow")) return read_day(text);
  return absl::ToCivilDay(instant_of(*now), zone) + (word == "tomorrow" ? 1 : 0);
}

}  // namespace

Time date_now() {
  return std::chrono::floor<Seconds>(std::chrono::system_clock::now().time_since_epoch());
}

bool looks_like_date(std::string_view text) {
  return std::ranges::any_of(std::string_view("-/. "),
                             [&](char mark) { return std::ranges::count(text, mark) >= 2; });
}

bool may_be_day_number(std::string_view text) {
  constexpr double year_1990 = 32874;
  constexpr double year_2080 = 65746;
  double days = 0;
  return std::from_chars(text.begin(), text.end(), days).ptr == text.end() && days >= year_1990 &&
         days <= year_2080;
}

Error day_number_error(std::string_view text) {
  return bad_input(
      "{0} could be seconds, or a spreadsheet's date that has lost its format.\nWrite it like "
      "2031-03-03T09:00, or as {1}s.",
      quote(text), text);
}

// Abseil's, since it follows a zone's standing rule past the last change that its file lists, which
// may be in 1996.
struct TimeZone::Rules {
  absl::TimeZone zone;

  static absl::TimeZone of(const TimeZone& own) {
    return own.rules_ ? own.rules_->zone : absl::UTCTimeZone();
  }
};

TimeZone::TimeZone(std::string_view name) {
  const char* own = std::getenv("TZ");
  if (name.empty() && own != nullptr) name = *own == ':' ? own + 1 : own;
  if (const std::string lower = lower_case(name); lower == "utc" || lower == "gmt" || lower == "z")
    return;
  absl::TimeZone zone = name.empty() ? absl::LocalTimeZone() : absl::UTCTimeZone();
  if (!name.empty() && !absl::LoadTimeZone(std::string(name), &zone))
    throw bad_input(
        "the time zone {} is unknown.\nName one like Europe/Berlin or UTC with --time-zone.",
        quote(name));
  name_ = name.empty() ? "this host's time zone" : name;
  rules_ = std::make_shared<Rules>(Rules{zone});
}

Time TimeZone::parse(std::string_view text, std::optional<Time> now) const {
  text = trim(text);
  const std::string lower = lower_case(text);
  if (now && lower == "now") return *now;
  if (now && (lower.starts_with("now") || lower.starts_with('+'))) {
    const std::string_view rest = trim(text.substr(lower.starts_with('+') ? 0 : 3));
    if (rest.starts_with('+')) return std::min(*now + parse_duration(rest.substr(1)), end_of_time);
  }
  const auto refuse = [&] {
    return bad_input("{} is not a date from 1970 to 2096.\nWrite it like 2031-03-03T09:00.",
                     quote(text));
  };
  const auto parts = take_apart(std::string(text));
  if (!parts) throw refuse();
  const bool has_offset = parts->zone.starts_with('+') || parts->zone.starts_with('-');
  const TimeZone named = parts->zone.empty() ? *this : TimeZone(has_offset ? "UTC" : parts->zone);
  const absl::TimeZone zone =
      has_offset ? absl::FixedTimeZone(static_cast<int>(read_offset(parts->zone).count()))
                 : Rules::of(named);

  const auto day = name_day(parts->day, text.empty() ? std::nullopt : now, zone);
  if (!day) throw refuse();

  const absl::TimeZone::TimeInfo found = zone.At(absl::CivilSecond(*day) + parts->of_day.count());
  if (found.kind != absl::TimeZone::TimeInfo::UNIQUE) {
    throw bad_input(
        "{} {} in {}, as the clocks change then.\nAdd its offset from UTC, like +01:00.",
        quote(text),
        found.kind == absl::TimeZone::TimeInfo::REPEATED ? "comes twice" : "does not exist",
        named.name());
  }
  const Seconds utc{absl::ToUnixSeconds(found.pre)};
  if (utc < Seconds{} || utc > std::chrono::floor<Seconds>(end_of_time)) throw refuse();
  return utc;
}

std::string TimeZone::iso(Time time) const {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%S%Ez", instant_of(time), Rules::of(*this));
}

std::string TimeZone::brief(Time time) const {
  std::string text = iso(time).substr(0, 19);
  text[10] = ' ';
  return text.ends_with(":00") ? text.substr(0, 16) : text;
}

}  // namespace gridcube
