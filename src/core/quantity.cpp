#include "gridcube/core/quantity.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "gridcube/core/text.hpp"

namespace gridcube {
namespace {

struct Multiple {
  std::string_view name;
  double factor;
};

// Each may also end in an s, if it has three letters or more.
constexpr auto time_units =
    std::to_array<Multiple>({{"ns", 1e-9},    {"nsec", 1e-9},        {"nanosecond", 1e-9},
                             {"us", 1e-6},    {"µs", 1e-6},          {"μs", 1e-6},
                             {"usec", 1e-6},  {"microsecond", 1e-6}, {"ms", 1e-3},
                             {"msec", 1e-3},  {"millisecond", 1e-3}, {"s", 1},
                             {"sec", 1},      {"second", 1},         {"m", 60},
                             {"min", 60},     {"minute", 60},        {"h", 3600},
                             {"hr", 3600},    {"hrs", 3600},         {"hour", 3600},
                             {"d", 86400},    {"day", 86400},        {"w", 604800},
                             {"week", 604800}});

constexpr auto prefixes = std::to_array<Multiple>({{"", 1},
                                                   {"k", 1e3},
                                                   {"m", 1e6},
                                                   {"g", 1e9},
                                                   {"t", 1e12},
                                                   {"ki", 0x1p10},
                                                   {"mi", 0x1p20},
                                                   {"gi", 0x1p30},
                                                   {"ti", 0x1p40}});

// Letter case matters here: it tells bits from bytes.
constexpr auto byte_units = std::to_array<Multiple>({{"B", 1}, {"bytes", 1}, {"", 1}});
constexpr auto bandwidth_units = std::to_array<Multiple>(
    {{"B/s", 1}, {"Bps", 1}, {"bit/s", 0.125}, {"b/s", 0.125}, {"bps", 0.125}, {"", 1}});
constexpr auto speed_units = std::to_array<Multiple>({{"flops", 1}, {"f", 1}, {"", 1}});

struct Reading {
  double number;
  std::string_view unit;
};

std::optional<Reading> read_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || !std::isfinite(number)) return std::nullopt;
  return Reading{number, trim(text.substr(end - text.data()))};
}

std::optional<double> factor_of(std::string_view name, std::span<const Multiple> units) {
  if (name.empty()) return 1;
  const std::string lower = lower_case(name);
  for (const Multiple& unit : units) {
    if (unit.name == lower) return unit.factor;
  }
  return std::nullopt;
}

std::optional<double> read_prefixed(std::string_view text, std::span<const Multiple> units) {
  const auto reading = read_number(text);
  if (!reading || reading->number < 0) return std::nullopt;
  for (const Multiple& unit : units) {
    if (!reading->unit.ends_with(unit.name)) continue;
    const auto prefix = reading->unit.substr(0, reading->unit.size() - unit.name.size());
    if (const auto factor = factor_of(prefix, prefixes)) {
      return reading->number * *factor * unit.factor;
    }
  }
  return std::nullopt;
}

// `HOURS:MINUTES:SECONDS`, or `DAYS-HOURS` with optional minutes and seconds.
std::optional<double> read_clock_seconds(std::string_view text) {
  const std::size_t dash = text.find('-');
  auto parts = split(text.substr(dash + 1), ':');
  if (dash == std::string_view::npos && parts.size() == 2) {
    throw bad_input(
        "{} could be hours and minutes, or minutes and seconds.\nWrite HOURS:MINUTES:SECONDS, or "
        "add units, like 2h30m.",
        quote(text));
  }
  parts.insert(parts.begin(), dash == std::string_view::npos ? "0" : text.substr(0, dash));
  constexpr std::array factors{86400.0, 3600.0, 60.0, 1.0};
  double seconds = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto reading = read_number(parts[i]);
    if (i == factors.size() || !reading || !reading->unit.empty() || reading->number < 0)
      return std::nullopt;
    seconds += reading->number * factors[i];
  }
  return seconds;
}

// One number, or a sum like `1h 30min`.
std::optional<double> read_seconds(std::string_view text) {
  double seconds = 0;
  for (bool first = true; first || !text.empty(); first = false) {
    const auto reading = read_number(text);
    if (!reading || reading->number < 0 || (!first && reading->unit.empty())) return std::nullopt;
    const std::size_t more =
        std::min(reading->unit.find_first_of("0123456789"), reading->unit.size());
    const auto factor = seconds_in_unit(trim(reading->unit.substr(0, more)));
    if (!factor || (more == 0 && !reading->unit.empty())) return std::nullopt;
    seconds += reading->number * *factor;
    text = reading->unit.substr(more);
  }
  return seconds;
}

Duration as_delay(Duration delay, std::string_view text) {
  if (to_seconds(delay) > limits::delay_seconds)
    throw bad_input("{} is past the limit of {:g} s.\nCheck its unit.", quote(text),
                    limits::delay_seconds);
  return delay;
}

std::string format_in(double value, std::span<const Multiple> rising_units) {
  Multiple best = rising_units.front();
  for (const Multiple& unit : rising_units) {
    if (std::abs(value) >= unit.factor || (value == 0 && unit.factor == 1)) best = unit;
  }
  const double scaled = value / best.factor;
  if (std::abs(scaled) >= 1e3) return fmt::format("{:.0f} {}", scaled, best.name);
  return fmt::format("{:.4g} {}", scaled, best.name);
}

}  // namespace

std::optional<double> seconds_in_unit(std::string_view name) {
  if (name.size() > 3 && (name.ends_with('s') || name.ends_with('S'))) name.remove_suffix(1);
  return factor_of(name, time_units);
}

double parse_number(std::string_view text) {
  const auto reading = read_number(text);
  if (!reading || !reading->unit.empty()) {
    throw bad_input("{} is not a number.\nWrite it like 12, 0.5 or 1e6.", quote(text));
  }
  return reading->number;
}

double parse_non_negative(std::string_view text) {
  const double number = parse_number(text);
  if (number < 0) throw bad_input("{} is negative.\nUse 0 or more.", quote(text));
  return number;
}

double parse_positive(std::string_view text) {
  const double number = parse_number(text);
  if (number <= 0) throw bad_input("{} is not positive.\nUse a number above 0.", quote(text));
  return number;
}

double parse_share(std::string_view text) {
  const auto reading = read_number(text);
  const bool percent = reading && reading->unit == "%";
  const double share = percent ? reading->number / 100 : parse_number(text);
  if (share < 0 || share > 1)
    throw bad_input("{} is not a share.\nWrite 0 to 1, or 0% to 100%.", quote(text));
  return share;
}

std::int64_t parse_whole(std::string_view text, std::int64_t least, std::int64_t most) {
  text = trim(text);
  std::int64_t whole = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), whole);
  bool valid = error == std::errc{} && end == text.data() + text.size();
  if (const auto reading = valid ? std::nullopt : read_number(text)) {
    double number = reading->number;
    const bool power = reading->unit.starts_with('^');
    if (power) number = std::pow(number, parse_number(reading->unit.substr(1)));
    valid = (power || reading->unit.empty()) && std::abs(number) <= 0x1p53 &&
            number == std::floor(number);
    if (valid) whole = static_cast<std::int64_t>(number);
  }
  if (!valid || whole < least || whole > most) {
    throw bad_input("{} is not a whole number from {} to {}.", quote(text), least, most);
  }
  return whole;
}

std::optional<std::pair<std::int64_t, std::int64_t>> parse_range(std::string_view text,
                                                                 std::int64_t longest) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos || !read_number(text.substr(0, dots))) return std::nullopt;
  const std::int64_t first = parse_whole(text.substr(0, dots), 0, INT64_MAX - 1);
  const std::int64_t last = parse_whole(text.substr(dots + 2), first, INT64_MAX - 1);
  if (last - first >= longest)
    throw bad_input("{} has more than {} values.\nSplit it.", quote(text), longest);
  return std::pair{first, last};
}

Duration parse_duration(std::string_view text) {
  auto seconds = read_seconds(text);
  if (!seconds && text.find_first_of(":-") != std::string_view::npos)
    seconds = read_clock_seconds(trim(text));
  if (!seconds)
    throw bad_input("{} is not a time.\nWrite seconds, or add a unit: 50us, 20ms, 90min, 2h, 1d.",
                    quote(text));
  return from_seconds(*seconds);
}

Duration parse_positive_duration(std::string_view text) {
  const Duration duration = parse_duration(text);
  if (duration < std::chrono::microseconds{1})
    throw bad_input("{} is too short.\nUse 1us or more.", quote(text));
  return duration;
}

Duration parse_latency(std::string_view text) { return as_delay(parse_duration(text), text); }

Duration parse_period(std::string_view text) {
  return as_delay(parse_positive_duration(text), text);
}

double parse_bytes(std::string_view text) {
  const auto bytes = read_prefixed(text, byte_units);
  if (!bytes) throw bad_input("{} is not a size.\nWrite it like 1000, 1KiB or 2MB.", quote(text));
  return *bytes;
}

double parse_bandwidth(std::string_view text) {
  if (lower_case(trim(text)) == "inf") return INFINITY;
  const auto rate = read_prefixed(text, bandwidth_units);
  if (!rate || *rate < limits::least_bytes_per_s) {
    throw bad_input("{} is not a bandwidth.\nWrite it like 1e9, 1GB/s or 10Gbit/s.", quote(text));
  }
  return *rate;
}

double parse_speed(std::string_view text) {
  const auto speed = read_prefixed(text, speed_units);
  if (!speed || *speed == 0 || !std::isfinite(*speed)) {
    throw bad_input("{} is not a speed above 0.\nWrite it like 1.5, 1e9 or 2G.", quote(text));
  }
  return *speed;
}

std::string format_seconds(double seconds) {
  return format_in(
      seconds,
      std::to_array<Multiple>(
          {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"h", 3600}, {"d", 86400}}));
}

std::string format_bytes(double bytes) {
  return format_in(bytes,
                   std::to_array<Multiple>({{"B", 1}, {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}}));
}

}  // namespace gridcube
