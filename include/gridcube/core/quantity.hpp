#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "gridcube/core/time.hpp"

// Numbers as users type them. Each parser throws an Error that shows an accepted form.
namespace gridcube {

// Finite, of either sign.
double parse_number(std::string_view text);
double parse_non_negative(std::string_view text);
double parse_positive(std::string_view text);
// From 0 to 1, also as `5%`.
double parse_share(std::string_view text);

// A whole number, also as `1e8` or `2^22`.
std::int64_t parse_whole(std::string_view text, std::int64_t least, std::int64_t most);

inline auto whole_in(std::int64_t least, std::int64_t most) {
  return [least, most](std::string_view text) { return parse_whole(text, least, most); };
}

// `1..30`, with both ends included. Empty for text that is not of that form, such as a path.
std::optional<std::pair<std::int64_t, std::int64_t>> parse_range(std::string_view text,
                                                                 std::int64_t longest);

// Of `ms`, `minutes` and the like; 1 for no unit at all.
std::optional<double> seconds_in_unit(std::string_view name);

// `50us`, `2h30m`, or Slurm's `1-12:00:00`; bare numbers are seconds.
Duration parse_duration(std::string_view text);
Duration parse_positive_duration(std::string_view text);
// A link's latency, and a time between reports.
Duration parse_latency(std::string_view text);
Duration parse_period(std::string_view text);
// `1KiB`, `2MB`; bare numbers are bytes.
double parse_bytes(std::string_view text);
// `10Gbit/s`, `1GB/s`, `1.25E8Bps`; bare numbers are bytes per second. `inf` costs no time.
double parse_bandwidth(std::string_view text);
// `2G`, `5.2Gf`; bare numbers are operations per second.
double parse_speed(std::string_view text);

// Four significant digits, in a unit that suits the size.
std::string format_seconds(double seconds);
std::string format_bytes(double bytes);

}  // namespace gridcube
