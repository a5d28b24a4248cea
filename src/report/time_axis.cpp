#include "report/time_axis.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "gridcube/core/quantity.hpp"

namespace gridcube::report {
namespace {

constexpr double minute = 60;
constexpr double hour = 3600;
constexpr double day = 86400;

Numbers round_times_s(bool has_only_decades) {
  Numbers times;
  const auto add_decades = [&](double unit, int first, int last) {
    for (int power = first; power <= last; ++power) {
      for (const double digit : has_only_decades ? Numbers{1} : Numbers{1, 2, 5})
        times.push_back(digit * unit * std::pow(10, power));
    }
  };
  add_decades(1, -9, 0);
  const Numbers clock =
      has_only_decades ? Numbers{10, minute, 10 * minute, hour, 6 * hour}
                       : Numbers{10,          20,   minute,   2 * minute, 5 * minute, 10 * minute,
                                 20 * minute, hour, 2 * hour, 6 * hour,   12 * hour};
  times.insert(times.end(), clock.begin(), clock.end());
  add_decades(day, 0, 5);
  return times;
}

void set_tics(Plot& plot, std::string_view axis, const Numbers& tics_s) {
  Texts tics;
  for (const double time_s : tics_s) {
    const bool is_minutes = time_s >= minute && time_s < hour && std::fmod(time_s, minute) == 0;
    // A hair more keeps a rounded 1 ms from showing as 1000 us.
    tics.push_back(fmt::format(
        "'{}' {}",
        is_minutes ? fmt::format("{} min", time_s / minute) : format_seconds(time_s * (1 + 1e-9)),
        time_s));
  }
  plot.set(fmt::format("{}tics ({})", axis, fmt::join(tics, ", ")));
}

}  // namespace

void set_linear_time_axis(Plot& plot, std::string_view axis, double from_s, double to_s) {
  to_s = std::max(to_s, from_s + 1e-9);
  const Numbers steps = round_times_s(false);
  const double step_s = *std::lower_bound(steps.begin(), steps.end() - 1, (to_s - from_s) / 5);
  Numbers tics_s;
  for (double count = std::ceil(from_s / step_s); count * step_s <= to_s; ++count)
    tics_s.push_back(count * step_s + 0.0);
  set_tics(plot, axis, tics_s);
  plot.set(fmt::format("{}range [{}:{}]", axis, from_s, to_s));
}

void fit_time_axis(Plot& plot, std::string_view axis, const Numbers& values_s) {
  if (values_s.empty()) return;
  const double least_s = std::ranges::min(values_s);
  const double most_s = std::ranges::max(values_s);
  if (!spans_decades(least_s, most_s)) return set_linear_time_axis(plot, axis, 0, 1.08 * most_s);
  const double room = std::pow(most_s / least_s, 0.06);
  Numbers within = round_times_s(true);
  std::erase_if(within,
                [&](double time_s) { return time_s < least_s / room || time_s > most_s * room; });
  Numbers tics_s;
  for (std::size_t i = 0; i < within.size(); i += 1 + within.size() / 7)
    tics_s.push_back(within[i]);
  plot.set(fmt::format("logscale {}", axis))
      .set(fmt::format("{}range [{}:{}]", axis, least_s / room, most_s * room));
  set_tics(plot, axis, tics_s);
}

}  // namespace gridcube::report
