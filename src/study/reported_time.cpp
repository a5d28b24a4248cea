#include "study/reported_time.hpp"

#include <optional>
#include <regex>

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::study {
namespace {

struct Match {
  std::string before;
  std::string group;
  std::string after;
};

bool holds(const std::string& text, const char* pattern) {
  return std::regex_search(text, std::regex(pattern));
}

bool ends_in_digit(const std::string& text) { return holds(text, R"([\d.]$)"); }

// As in `250 ms`, or `1 min 30 s`.
std::string with_units_after(std::string time, std::string after) {
  const std::regex unit(R"(^\s*[(\[]?([^\s\d.,;:()[\]/=]+))");
  const std::regex amount_and_unit(R"(^\s*(\d[\d.]*)\s*([^\s\d.,;:()[\]/=]+))");
  std::smatch next;
  if (ends_in_digit(time)) {
    if (!std::regex_search(after, next, unit) || !seconds_in_unit(next.str(1))) return time;
    time += next.str(1);
    after = next.suffix();
  }
  // A smaller unit goes on with the same time, and any other begins another.
  std::regex_search(time, next, std::regex(R"([^\s\d.]+$)"));
  for (auto last = seconds_in_unit(next.str()); std::regex_search(after, next, amount_and_unit);) {
    const std::optional<double> smaller = seconds_in_unit(next.str(2));
    if (!smaller || last < 60 || smaller >= last) break;
    time += next.str(1) + next.str(2);
    last = smaller;
    after = next.suffix();
  }
  return time;
}

// As in `Elapsed (ms): 250`, `time in minutes = 3` or `elapsed_us=7`.
std::string unit_before(const std::string& before) {
  const std::regex unit(R"((?:[(\[_]|\bin )([^\s\d()[\]_:=]+)[)\]]?[\s:="]*$)");
  std::smatch found;
  return std::regex_search(before, found, unit) && seconds_in_unit(found.str(1)) ? found.str(1)
                                                                                 : "";
}

double seconds_of(Match match) {
  while (!match.group.empty() &&
         std::string_view(".,;)").find(match.group.back()) != std::string::npos) {
    match.after.insert(0, 1, match.group.back());
    match.group.pop_back();
  }
  const bool cuts_end =
      ends_in_digit(match.group) && holds(match.after, R"(^([.,:]|[eEdD][+-]|[eE])?\d)");
  const bool cuts_start = holds(match.before, R"(\d([.,:]|[eEdD][+-])?$)");
  if (cuts_start || cuts_end)
    throw bad_input(
        "its group takes only {}, which is a part of a number.\nWrite the group as (\\S+).",
        quote(match.group));
  std::string time = with_units_after(match.group, match.after);
  if (ends_in_digit(time) && time.find(':') == std::string::npos) time += unit_before(match.before);
  const double seconds = to_seconds(parse_duration(time));
  if (seconds == 0)
    throw bad_input("a time of 0 gives no speedup.\nPrint more digits, or use a larger problem.");
  return seconds;
}

}  // namespace

std::string check_time_pattern(const std::string& pattern) {
  try {
    if (std::regex(pattern).mark_count() > 0) return pattern;
  } catch (const std::regex_error&) {  // NOLINT(bugprone-empty-catch): refused just below
  }
  throw bad_input("{} is not a pattern with a group.\nWrite it like 'Elapsed: (\\S+)'.",
                  quote(pattern));
}

double reported_time_s(std::istream& output, const std::string& pattern) {
  const std::regex form(pattern);
  std::optional<Match> last;
  // The matcher recurses once for each letter.
  constexpr std::size_t longest_line = 4096;
  for (std::string line; std::getline(output, line);) {
    line.resize(std::min(line.size(), longest_line));
    if (std::smatch match; std::regex_search(line, match, form) && match[1].matched)
      last = {line.substr(0, match.position(1)), std::string(trim(match.str(1))),
              line.substr(match.position(1) + match.length(1))};
  }
  if (!last) throw run_failed("Its output has no match for {}.", quote(pattern));
  try {
    return seconds_of(*last);
  } catch (const Error& error) {
    throw error.at(
        fmt::format("time_pattern, in {}", quote(last->before + last->group + last->after)));
  }
}

}  // namespace gridcube::study
