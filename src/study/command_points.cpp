// The points of the user's own program.
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <regex>

#include "core/named_files.hpp"
#include "core/shell_template.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/replay/replay.hpp"
#include "results/fingerprint.hpp"
#include "study/launch_line.hpp"
#include "study/part.hpp"
#include "study/reported_time.hpp"

namespace gridcube::study {
namespace {

std::string hole_name(std::string key) {
  std::ranges::replace(key, '-', '_');
  return key;
}

bool has_hole(const Placed& command, const std::string& name) {
  return command.read([&](std::string_view text) { return ShellTemplate(text, {name}).has(name); });
}

// The values of a command's holes. The first are those that the study itself fills.
struct Holes {
  enum { ranks, size, threads, first_of_the_users };

  Texts names{"ranks", "size", "threads"};
  std::vector<Texts> combinations{Texts(first_of_the_users)};
};

Holes take_holes(Part& part, const Placed& command) {
  Holes holes;
  for (const std::string& key : part.untaken()) {
    const std::string name = hole_name(key);
    if (std::ranges::count(holes.names, name) > 0 || !has_hole(command, name)) continue;
    holes.names.push_back(name);
    std::vector<Texts> widened;
    for (const Placed& value : part.take_list(key)) {
      for (const Texts& values : holes.combinations)
        widened.emplace_back(values).push_back(value.text);
      check_point_count(widened.size());
    }
    holes.combinations = std::move(widened);
  }
  return holes;
}

// In quotes it may be awk's own.
void refuse_holes_without_keys(std::string_view pattern, const Texts& names) {
  static const std::regex hole(R"((?:^|[^$\\])\{([A-Za-z_][\w-]*)\})");
  for (const ShellToken& token : scan_shell(pattern)) {
    if (token.raw.find_first_of("'\"") != std::string::npos) continue;
    for (std::sregex_iterator found(token.raw.begin(), token.raw.end(), hole), end; found != end;
         ++found) {
      if (std::ranges::count(names, found->str(1)) == 0)
        throw bad_input("no key fills {{{}}}.\nAdd one, or put the braces in quotes.",
                        found->str(1));
    }
  }
}

Texts shared_with(Texts ours, const Texts& theirs) {
  std::erase_if(ours,
                [&](const std::string& text) { return std::ranges::count(theirs, text) == 0; });
  return ours;
}

// All that a part says of its command.
class CommandPart {
 public:
  CommandPart(Part& part, const Placed& command, bool records)
      : holes(take_holes(part, command)),
        command_(command),
        line_(command.text, holes.names),
        weak_(part.take("scaling").value_or(Placed{"strong"}).read(parse_is_weak)),
        inputs_(part.take_items("inputs")),
        repeat_(part.take_count("repeat", 3)) {
    if (records) take_startup(part);
    command.read([&](std::string_view text) { refuse_holes_without_keys(text, holes.names); });
    const auto size = part.take(weak_ ? "size-per-rank" : "size");
    if (size.has_value() != line_.has("size")) {
      throw bad_input("{}: {{size}} in the command and `{}` go together.\nGive both or neither.",
                      command.place, weak_ ? "size_per_rank" : "size");
    }
    if (size) sizes.clear();
    for (const std::string& text : size ? size->read(Settings::expand) : Texts{})
      sizes.emplace_back(Placed{text, size->place});
    if (records) part.has_no_effect("time-pattern", "a replay gives the time of a recording.");
    if (const auto pattern = part.take("time-pattern"))
      time_pattern_ = pattern->read(check_time_pattern);
  }

  OwnCommand fill(Texts values, const std::optional<Placed>& size, int ranks, int threads) const {
    const std::int64_t each = size ? size->read(whole_in(1, std::int64_t{1} << 40)) : 0;
    const auto values_at = [&](int count) {
      values[Holes::ranks] = std::to_string(count);
      values[Holes::size] = std::to_string(weak_ ? each * count : each);
      values[Holes::threads] = std::to_string(threads);
      return values;
    };
    OwnCommand own{command_.text, line_with(values_at(ranks)), time_pattern_, repeat_,
                   files_with(values_at(ranks))};
    command_.read([&](std::string_view /*pattern*/) { divide_line(own.line); });
    if (startup_) {
      own.startup_line = startup_->read([&](std::string_view pattern) {
        return ShellTemplate(pattern, holes.names).fill(values_at(ranks));
      });
      startup_->read([&](std::string_view /*pattern*/) { divide_line(own.startup_line); });
      own.parameters.set(parameter_key("startup-command"), startup_->text);
    }
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (inputs_[i]
              .read([&](std::string_view /*pattern*/) {
                return files_matching(own.files.patterns[i]);
              })
              .empty())
        throw bad_input("{}: no file matches {}.\nPaths in a study count from its own folder.",
                        inputs_[i].place, quote(own.files.patterns[i]));
    }
    const FileSources others = files_with(values_at(ranks + 1));
    own.shared_files = {shared_with(own.files.words, others.words),
                        shared_with(own.files.patterns, others.patterns)};

    own.summary.set("program", command_.text).set("scaling", weak_ ? "weak" : "strong");
    const auto add = [&](const std::string& name, const std::string& text) {
      own.parameters.set("option_" + name, text).set(parameter_key(name), number_or_text(text));
    };
    for (std::size_t hole = Holes::threads; hole < values.size(); ++hole)
      add(holes.names[hole], values[hole]);
    if (size) {
      own.summary.set("size", weak_ ? each * ranks : each);
      own.parameters.set("option_size", size->text).set(parameter_key("size"), each);
    }
    own.parameters.set(parameter_key("program"), command_.text)
        .set(parameter_key("scaling"), own.summary["scaling"])
        .set(parameter_key("nodes"), ranks);
    if (!time_pattern_.empty()) own.parameters.set(parameter_key("time-pattern"), time_pattern_);
    return own;
  }

  Holes holes;
  std::vector<std::optional<Placed>> sizes{std::nullopt};

 private:
  // The program may well read `1.10` or `007` as something other than 1.1 or 7.
  static Value number_or_text(const std::string& text) {
    const Value value = parameter_value(text, Unit::number);
    const bool is_padded = text.size() > 1 && text[0] == '0' && text[1] != '.';
    const bool has_idle_zero = text.find('.') != std::string::npos && text.ends_with('0');
    return is_padded || has_idle_zero || text.ends_with('%') ? text : value;
  }

  void take_startup(Part& part) {
    startup_ = part.take("startup");
    if (startup_)
      startup_->read([&](std::string_view text) { refuse_holes_without_keys(text, holes.names); });
  }

  std::string line_with(const Texts& values) const {
    return command_.read([&](std::string_view /*pattern*/) { return line_.fill(values); });
  }

  FileSources files_with(const Texts& values) const {
    std::vector<std::pair<std::string, std::string>> fillings;
    for (std::size_t hole = 0; hole < values.size(); ++hole)
      fillings.emplace_back('{' + holes.names[hole] + '}', values[hole]);
    FileSources sources{words_of(line_with(values))};
    for (const Placed& input : inputs_)
      sources.patterns.push_back(absl::StrReplaceAll(input.text, fillings));
    return sources;
  }

  Placed command_;
  ShellTemplate line_;
  bool weak_;
  std::vector<Placed> inputs_;
  std::int64_t repeat_;
  std::string time_pattern_;
  std::optional<Placed> startup_;
};

}  // namespace

void add_command_points(std::vector<Point>& points, Part& part, const Placed& command,
                        bool records) {
  const std::vector<int> ranks = part.take_counts("ranks");
  if (ranks.empty()) throw bad_input("{}: this needs a list of `ranks`.", command.place);
  const CommandPart own(part, command, records);
  std::vector<int> thread_counts = part.take_counts("threads");
  if (thread_counts.empty()) thread_counts = {default_threads()};
  std::vector<Point> blanks(1);
  if (records) {
    part.has_no_effect(replay::parameter::recording.name, "`record` makes the recordings.");
    blanks.clear();
    for (Settings& options : take_options(part, replay::subject(), {}))
      blanks.push_back({.subject = &replay::subject(), .settings = std::move(options)});
  }
  for (const Texts& values : own.holes.combinations) {
    for (const std::optional<Placed>& size : own.sizes) {
      for (const int threads : thread_counts) {
        check_point_count(points.size() + ranks.size() * blanks.size());
        for (const int count : ranks) {
          const OwnCommand filled = own.fill(values, size, count, threads);
          for (const Point& blank : blanks)
            points.push_back({blank.subject, blank.settings, filled, count, threads});
        }
      }
    }
  }
}

}  // namespace gridcube::study
