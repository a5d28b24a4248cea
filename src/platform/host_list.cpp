#include "platform/host_list.hpp"

#include <algorithm>
#include <charconv>

#include "gridcube/core/error.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube {
namespace {

using HostNames = std::vector<std::string>;

Error bad_host_list(std::string_view part) {
  return bad_input("{} is not part of a host list.\nWrite one like tux[0-3,12],login1.",
                   quote(part));
}

void check_host_count(std::uint64_t count) {
  if (count > most_listed_hosts)
    throw bad_input("the list has more than {} names.\nCheck its ranges.", most_listed_hosts);
}

std::uint64_t range_end(std::string_view digits, std::string_view range) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc{} || end != digits.end() || digits.size() > 18) throw bad_host_list(range);
  return number;
}

HostNames expand_ranges(std::string_view ranges) {
  HostNames numbers;
  for (const std::string_view range : split(ranges, ',')) {
    const std::size_t dash = range.find('-');
    const std::string_view low = range.substr(0, dash);
    const std::uint64_t first = range_end(low, range);
    const std::uint64_t last =
        dash == std::string_view::npos ? first : range_end(range.substr(dash + 1), range);
    if (last < first) throw bad_host_list(range);
    check_host_count(numbers.size() + last - first + 1);
    for (std::uint64_t number = first; number <= last; ++number)
      numbers.push_back(fmt::format("{:0{}}", number, low.size()));
  }
  return numbers;
}

HostNames each_followed_by_each(const HostNames& heads, const HostNames& tails) {
  constexpr std::size_t longest_name = 255;
  check_host_count(heads.size() * tails.size());
  HostNames names;
  for (const std::string& head : heads) {
    for (const std::string& tail : tails) {
      if (names.emplace_back(head + tail).size() > longest_name) {
        throw bad_input("{} is longer than {} letters.\nPut commas between names.",
                        quote(names.back()), longest_name);
      }
    }
  }
  return names;
}

HostNames expand_pattern(std::string_view pattern) {
  HostNames names{""};
  for (std::string_view rest = pattern; !rest.empty();) {
    const bool is_range = rest.starts_with('[');
    const std::size_t end = rest.find(is_range ? ']' : '[');
    const std::string_view part = rest.substr(0, end);
    const bool is_broken = is_range ? end == std::string_view::npos
                                    : part.find_first_of("]()=\"; ") != std::string_view::npos;
    if (is_broken) throw bad_host_list(pattern);
    names = each_followed_by_each(
        names, is_range ? expand_ranges(part.substr(1)) : HostNames{std::string(part)});
    rest.remove_prefix(part.size() + (is_range ? 1 : 0));
  }
  return names;
}

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list) {
  HostNames names;
  for (const std::string_view pattern : split(list, ',')) {
    if (pattern.empty()) continue;
    std::ranges::move(expand_pattern(pattern), std::back_inserter(names));
    check_host_count(names.size());
  }
  return names;
}

}  // namespace gridcube
