#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gridcube {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// Trimmed pieces. A separator inside round or square brackets does not split.
std::vector<std::string_view> split(std::string_view text, char separator);

// A user's text for a message: quoted, shortened, and free of control characters.
std::string quote(std::string_view text);

// One word for a POSIX shell, whatever `text` holds.
std::string shell_quote(std::string_view text);

// The one of `known` that `word` is a likely slip for.
std::optional<std::string_view> nearest(std::string_view word,
                                        std::span<const std::string_view> known);

// Names the nearest of `known`, or all of them if none is near.
std::string suggest(std::string_view word, std::span<const std::string_view> known);

// The position of `word` in `names`, in any letter case. Throws if it is not there.
std::size_t choose(std::string_view word, std::span<const std::string_view> names);

// A parser for an enum whose values count up from 0 in the order of `names`.
template <class Enum, std::size_t count>
auto one_of(const std::array<std::string_view, count>& names) {
  return [&names](std::string_view word) { return static_cast<Enum>(choose(word, names)); };
}

template <class Enum, std::size_t count>
std::string name_of(Enum value, const std::array<std::string_view, count>& names) {
  return std::string(names[static_cast<std::size_t>(value)]);
}

}  // namespace gridcube
