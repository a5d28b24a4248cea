#include "platform/simgrid/units.hpp"

#include <charconv>
#include <cmath>
#include <map>

#include "gridcube/core/text.hpp"

namespace gridcube::simgrid {
namespace {

using Units = std::map<std::string, double, std::less<>>;

constexpr std::string_view decimal_prefixes = "k,M,G,T,P,E,Z,Y";
constexpr std::string_view binary_prefixes = "Ki,Mi,Gi,Ti,Pi,Ei,Zi,Yi";
constexpr std::string_view long_prefixes = "kilo,mega,giga,tera,peta,exa,zeta,yotta";

void add_multiples(Units& units, std::string_view unit, double value, std::string_view prefixes,
                   double step) {
  units.emplace(unit, value);
  for (const std::string_view prefix : split(prefixes, ',')) {
    value *= step;
    units.emplace(fmt::format("{}{}", prefix, unit), value);
  }
}

double parse_in(const Units& units, std::string_view text, std::string_view examples) {
  std::string_view digits = trim(text);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  const auto unit = units.find(trim({end, digits.end()}));
  if (error != std::errc{} || unit == units.end() || number < 0 ||
      !std::isfinite(number * unit->second))
    throw bad_input("{} cannot be read.\nWrite it like {}.", quote(text), examples);
  return number * unit->second;
}

}  // namespace

Duration parse_time(std::string_view text) {
  static const Units units{{"", 1},  {"w", 604800}, {"d", 86400}, {"h", 3600},  {"m", 60},
                           {"s", 1}, {"ms", 1e-3},  {"us", 1e-6}, {"ns", 1e-9}, {"ps", 1e-12}};
  const double seconds = parse_in(units, text, "50us or 1.5ms");
  if (seconds > limits::delay_seconds)
    throw bad_input("{} is over {:g} s.\nUse a shorter one.", quote(text), limits::delay_seconds);
  return from_seconds(seconds);
}

double parse_bytes_per_s(std::string_view text) {
  static const Units units = [] {
    Units all{{"", 1}};
    for (const auto& [unit, bytes] : {std::pair{"Bps", 1.0}, std::pair{"bps", 0.125}}) {
      add_multiples(all, unit, bytes, decimal_prefixes, 1000);
      add_multiples(all, unit, bytes, binary_prefixes, 1024);
    }
    return all;
  }();
  return parse_in(units, text, "125MBps or 10Gbps");
}

double parse_flops(std::string_view text) {
  static const Units units = [] {
    Units all{{"", 1}};
    add_multiples(all, "f", 1, decimal_prefixes, 1000);
    add_multiples(all, "flops", 1, long_prefixes, 1000);
    return all;
  }();
  return parse_in(units, text, "2.5Gf or 800megaflops");
}

}  // namespace gridcube::simgrid
