#include <algorithm>
#include <regex>

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/scaling.hpp"
#include "study/part.hpp"

namespace gridcube::study {
namespace {

void substitute(std::string& line, std::string_view name, std::string_view value) {
  const std::string hole = fmt::format("{{{}}}", name);
  const std::string word = shell_quote(value);
  for (std::size_t at = line.find(hole); at != std::string::npos;
       at = line.find(hole, at + word.size()))
    line.replace(at, hole.size(), word);
}

// Every combination of the keys that the command has holes for.
std::vector<OwnCommand> fill_holes(Part& part, const OwnCommand& blank) {
  std::vector<OwnCommand> commands{blank};
  for (const std::string& key : part.untaken()) {
    std::string hole = key;
    std::ranges::replace(hole, '-', '_');
    if (blank.line.find("{" + hole + "}") == std::string::npos) continue;
    std::vector<OwnCommand> widened;
    for (const std::string& value : part.take_list(key)) {
      for (OwnCommand command : commands) {
        substitute(command.line, hole, value);
        command.labels.set("option_" + hole, value);
        widened.push_back(std::move(command));
      }
      check_point_count(widened.size());
    }
    commands = std::move(widened);
  }
  return commands;
}

std::string check_pattern(const std::string& pattern) {
  try {
    if (std::regex(pattern).mark_count() > 0) return pattern;
  } catch (const std::regex_error&) {  // NOLINT(bugprone-empty-catch): refused just below
  }
  throw bad_input("{} is not a pattern with a group.\nWrite it like 'Elapsed: (\\S+)'.",
                  quote(pattern));
}

void set_size(OwnCommand& command, const Placed& each, int copies) {
  const std::int64_t size = copies * each.read(whole_in(1, std::int64_t{1} << 40));
  substitute(command.line, "size", std::to_string(size));
  command.labels.set("size", size).set("option_size", each.text);
}

}  // namespace

void add_command_points(std::vector<Point>& points, Part& part, const Point& blank,
                        const Placed& command) {
  const std::vector<int> ranks = part.take_ranks();
  if (ranks.empty()) throw bad_input("{}: this needs a list of `ranks`.", command.place);
  const bool weak = part.take("scaling").value_or(Placed{"strong"}).read(parse_is_weak);
  const auto size = part.take(weak ? "size-per-rank" : "size");
  if (size.has_value() != (command.text.find("{size}") != std::string::npos)) {
    throw bad_input("{}: {{size}} in the command and `{}` go together.\nGive both or neither.",
                    command.place, weak ? "size_per_rank" : "size");
  }
  const auto pattern = part.take("time-pattern");
  OwnCommand own{command.text, pattern ? pattern->read(check_pattern) : "",
                 part.take_count("repeat", 3)};
  own.labels.set("program", command.text)
      .set("option_threads", std::to_string(blank.threads))
      .set("scaling", weak ? "weak" : "strong");

  for (const OwnCommand& filled : fill_holes(part, own)) {
    for (const std::string& size_text : size ? size->read(Settings::expand) : Texts{""}) {
      for (const int count : ranks) {
        check_point_count(points.size() + 1);
        Point& point = points.emplace_back(blank);
        point.ranks = count;
        point.own = filled;
        substitute(point.own->line, "ranks", std::to_string(count));
        if (size) set_size(*point.own, {size_text, size->place}, weak ? count : 1);
      }
    }
  }
}

}  // namespace gridcube::study
