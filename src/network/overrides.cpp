#include "network/overrides.hpp"

#include <absl/strings/str_split.h>
#include <fmt/ranges.h>

#include <cmath>

#include "gridcube/core/error.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "network/rules.hpp"

namespace gridcube::network::algorithms {
namespace {

// Open MPI's, when `segmented_ring` is forced on it.
constexpr std::int32_t usual_ring_segment = 1 * MiB;
constexpr std::int32_t largest_segment = 32 * MiB;

std::string plain_spelling(std::string_view name) {
  std::string plain = lower_case(trim(name));
  std::ranges::replace(plain, '-', '_');
  return plain;
}

Collective collective_named(std::string_view name) {
  const auto* found = std::ranges::find(collective_names, plain_spelling(name));
  if (found == collective_names.end()) {
    throw bad_input("{} is not a collective.\nChoose from {}.", quote(trim(name)),
                    fmt::join(collective_names, ", "));
  }
  return static_cast<Collective>(found - collective_names.begin());
}

Algorithm algorithm_named(Collective collective, std::string_view name) {
  const std::string wanted = plain_spelling(name);
  std::vector<std::string_view> names;
  for (const Entry& entry : catalogue()) {
    if (entry.collective != collective) continue;
    if (plain_spelling(entry.name) == wanted) return entry.algorithm;
    names.push_back(entry.name);
  }
  throw bad_input("{} is not an algorithm for {}.\nChoose from {}.", quote(trim(name)),
                  name_of(collective, collective_names), fmt::join(names, ", "));
}

bool has_segments(Collective collective, Algorithm algorithm) {
  using enum Algorithm;
  if (collective == Collective::gather) return algorithm == linear_sync;
  if (collective != Collective::bcast && collective != Collective::reduce) {
    return algorithm == segmented_ring;
  }
  return std::ranges::count(std::array{pipeline, chain, binary, split_binary, in_order_binary,
                                       binomial, in_order_binomial, knomial},
                            algorithm) > 0;
}

Choice parse_choice(Collective collective, std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::string_view name = text.substr(0, colon);
  const Algorithm algorithm = algorithm_named(collective, name);
  if (colon == std::string_view::npos) {
    return {algorithm, {algorithm == Algorithm::segmented_ring ? usual_ring_segment : 0}};
  }
  if (!has_segments(collective, algorithm)) {
    throw bad_input("{} has no segments.\nLeave out {}.", quote(trim(name)),
                    quote(text.substr(colon)));
  }
  const double bytes = parse_bytes(trim(text.substr(colon + 1)));
  if (bytes > largest_segment || std::fmod(bytes, KiB) != 0) {
    throw bad_input("{} cannot be the size of a segment.\nGive a whole number of KiB up to 32MiB.",
                    quote(text.substr(colon + 1)));
  }
  return {algorithm, {static_cast<std::int32_t>(bytes)}};
}

}  // namespace

std::pair<Collective, Choice> parse_override(std::string_view collective, std::string_view choice,
                                             std::string_view place) try {
  const Collective named = collective_named(collective);
  return {named, parse_choice(named, choice)};
} catch (const Error& error) {
  throw error.at(place);
}

std::vector<std::pair<Collective, Choice>> parse_overrides(std::string_view text) {
  std::vector<std::pair<Collective, Choice>> overrides;
  const std::vector<std::string> items =
      absl::StrSplit(std::string(text), absl::ByAnyChar("+,;"), absl::SkipWhitespace());
  for (const std::string_view item : items) {
    const std::size_t equals = item.find('=');
    if (equals == std::string_view::npos) {
      throw bad_input(
          "{} does not name a collective and its algorithm.\nWrite it like `allreduce=ring`.",
          quote(trim(item)));
    }
    const Collective collective = collective_named(item.substr(0, equals));
    if (std::ranges::count(overrides, collective, &std::pair<Collective, Choice>::first) > 0) {
      throw bad_input("{} is given two algorithms.\nKeep one of them.",
                      name_of(collective, collective_names));
    }
    overrides.emplace_back(collective, parse_choice(collective, item.substr(equals + 1)));
  }
  return overrides;
}

}  // namespace gridcube::network::algorithms
