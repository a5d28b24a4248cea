#include <algorithm>
#include <cstdlib>
#include <regex>

#include "core/toml_file.hpp"
#include "gridcube/balance/paper.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/cube/bench.hpp"
#include "gridcube/replay/replay.hpp"
#include "gridcube/reserve/schedule.hpp"
#include "gridcube/runtime/engine.hpp"
#include "study/point_key.hpp"

namespace gridcube::study {
namespace {

constexpr Parameter always_virtual{"clock", "", "virtual", ""};

const Subject& find_subject(std::string_view name) {
  static const std::array subjects{
      Subject{"bench", cube::parameters(), &cube::parameter::program, &clock_parameter,
              cube::bench},
      Subject{"balance", balance::parameters(), &balance::parameter::scenario, &clock_parameter,
              balance::compare_policies},
      Subject{"replay", replay::parameters(), &replay::parameter::recording,
              &replay::parameter::clock, replay::replay},
      Subject{"paper", balance::paper_parameters(), nullptr, &always_virtual,
              balance::reproduce_paper},
      Subject{"schedule", reserve::parameters(), nullptr, &reserve::parameter::clock,
              reserve::schedule}};
  std::vector<std::string_view> names;
  for (const Subject& subject : subjects) names.push_back(subject.name);
  return subjects[choose(name, names)];
}

// One `[[part]]` over the file's own keys, or those alone.
class Part {
 public:
  Part(const TomlFile& file, const toml::table* own) : file_(file) {
    for (const toml::table* table : {&file.root(), own}) {
      if (table == nullptr) continue;
      for (const auto& [name, node] : *table) {
        std::string key(name.str());
        std::ranges::replace(key, '_', '-');
        if (key != "part" && key != "slurm") entries_[key] = &node;
      }
    }
  }

  // Taking a key marks it as read. An array becomes a comma list.
  std::optional<Placed> take(std::string_view key) {
    known_.emplace_back(key);
    const auto entry = entries_.extract(std::string(key));
    if (!entry) return std::nullopt;
    std::string text = file_.text(*entry.mapped());
    if (entry.mapped()->is_array()) text = text.substr(1, text.size() - 2);
    return Placed{text, fmt::format("{}: {}", file_.place(*entry.mapped()), key)};
  }

  std::vector<std::string> take_list(std::string_view key) {
    const auto entry = take(key);
    return entry ? entry->read(Settings::expand) : Texts{};
  }

  std::int64_t take_count(std::string_view key, std::int64_t otherwise) {
    const auto entry = take(key);
    return entry ? entry->read(whole_in(1, limits::runs)) : otherwise;
  }

  Texts untaken() const {
    Texts keys;
    for (const auto& entry : entries_) keys.push_back(entry.first);
    return keys;
  }

  void refuse_untaken() const {
    if (entries_.empty()) return;
    const auto& [key, node] = *entries_.begin();
    throw bad_input("{}: the key {} is unknown here.\n{}", file_.place(*node), quote(key),
                    suggest(key, std::vector<std::string_view>(known_.begin(), known_.end())));
  }

 private:
  const TomlFile& file_;
  std::map<std::string, const toml::node*> entries_;
  Texts known_;
};

std::vector<int> take_ranks(Part& part) {
  std::vector<int> counts;
  if (const auto entry = part.take("ranks")) {
    entry->read([&](std::string_view text) {
      for (const std::string& count : Settings::expand(text))
        counts.push_back(static_cast<int>(parse_whole(count, 1, limits::nodes)));
    });
  }
  return counts;
}

Settings take_settings(Part& part, const Subject& subject, const Placed& run) {
  Settings settings;
  const std::string_view operand =
      trim(std::string_view(run.text).substr(std::min(run.text.find(' '), run.text.size())));
  if (!operand.empty() && subject.operand == nullptr)
    throw bad_input("{}: `{}` takes its options as keys.", run.place, subject.name);
  if (!operand.empty()) settings.set(*subject.operand, std::string(operand), run.place);
  for (const Parameter* parameter : subject.parameters) {
    if (const auto entry = part.take(parameter->name))
      settings.set(*parameter, entry->text, entry->place);
  }
  if (subject.name != "bench") return settings;
  if (const auto entry = part.take("size-per-rank"))
    settings.set(cube::parameter::size, entry->text, entry->place)
        .set(cube::parameter::scaling, "weak");
  return settings;
}

void add_subject_points(std::vector<Point>& points, Part& part, const Point& blank,
                        const Placed& run) {
  const Subject& subject = *run.read(
      [](std::string_view text) { return &find_subject(text.substr(0, text.find(' '))); });
  const std::vector<int> ranks = take_ranks(part);
  for (const Settings& settings : take_settings(part, subject, run).sweep(subject.parameters)) {
    const bool wall = settings.get(*subject.clock, one_of<Clock>(clock_names)) == Clock::wall;
    // Each node count is a point of its own, and the report finds the baseline among them.
    const bool by_nodes = subject.name == "bench";
    std::vector<int> counts = wall || by_nodes ? ranks : std::vector{0};
    if (by_nodes && settings.has(cube::parameter::nodes)) {
      counts = settings.list(cube::parameter::nodes, [](std::string_view text) {
        return static_cast<int>(parse_whole(text, 1, limits::nodes));
      });
    }
    if (counts.empty())
      throw bad_input("{}: this needs a list of `ranks`{}.", run.place,
                      wall ? ", or clock = \"virtual\"" : "");
    for (const int count : counts) {
      Point& point = points.emplace_back(blank);
      point.subject = &subject;
      point.settings = settings;
      point.ranks = wall ? count : 0;
      if (by_nodes)
        point.settings.set(cube::parameter::nodes, std::to_string(count))
            .set(cube::parameter::no_baseline, "true");
    }
  }
}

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
      if (widened.size() > limits::runs)
        throw bad_input("the study has more than {} points.\nSplit it.", limits::runs);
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

bool take_weak_scaling(Part& part) {
  const auto scaling = part.take("scaling");
  return scaling && scaling->read([](std::string_view text) {
    return choose(text, std::to_array<std::string_view>({"strong", "weak"})) == 1;
  });
}

void set_size(OwnCommand& command, const Placed& each, int copies) {
  const std::int64_t size = copies * each.read(whole_in(1, std::int64_t{1} << 40));
  substitute(command.line, "size", std::to_string(size));
  command.labels.set("size", size).set("option_size", each.text);
}

void add_command_points(std::vector<Point>& points, Part& part, const Point& blank,
                        const Placed& command) {
  const std::vector<int> ranks = take_ranks(part);
  if (ranks.empty()) throw bad_input("{}: this needs a list of `ranks`.", command.place);
  const bool weak = take_weak_scaling(part);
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
        Point& point = points.emplace_back(blank);
        point.ranks = count;
        point.own = filled;
        substitute(point.own->line, "ranks", std::to_string(count));
        if (size) set_size(*point.own, {size_text, size->place}, weak ? count : 1);
      }
    }
  }
}

SlurmOptions read_slurm(const TomlFile& file) {
  const toml::table* table = file.root()["slurm"].as_table();
  if (table == nullptr) return {};
  file.check_keys(*table, std::to_array<std::string_view>({"partition", "account", "time",
                                                           "ranks_per_node", "setup", "options"}));
  const auto text = [&](std::string_view key) { return file.text(*table->get(key)); };
  SlurmOptions slurm;
  for (const char* key : {"partition", "account"}) {
    if (table->contains(key)) slurm.flags.push_back(fmt::format("--{}={}", key, text(key)));
  }
  if (table->contains("time")) {
    slurm.flags.push_back(fmt::format(
        "--time={}",
        std::chrono::ceil<std::chrono::minutes>(file.get(*table, "time", parse_positive_duration))
            .count()));
  }
  if (table->contains("ranks_per_node"))
    slurm.ranks_per_node =
        static_cast<int>(file.get(*table, "ranks_per_node", whole_in(1, limits::nodes)));
  if (table->contains("setup")) slurm.setup = text("setup");
  if (const toml::array* options = (*table)["options"].as_array()) {
    for (const toml::node& option : *options) slurm.flags.push_back(file.text(option));
  } else if (table->contains("options")) {
    const std::string words = text("options");
    for (const std::string_view word : split(words, ' ')) slurm.flags.emplace_back(word);
    std::erase(slurm.flags, "");
  }
  return slurm;
}

int default_threads() {
  const char* threads = std::getenv("OMP_NUM_THREADS");
  return threads == nullptr ? 1 : std::max(std::atoi(threads), 1);
}

}  // namespace

Study read_study(const std::filesystem::path& path) {
  const TomlFile file(path);
  Study study{std::filesystem::absolute(path), {}, read_slurm(file)};
  std::vector<const toml::table*> parts = file.tables("part", {});
  if (parts.empty()) parts.push_back(nullptr);
  for (const toml::table* table : parts) {
    Part part(file, table);
    const auto launcher = part.take("launcher");
    Point blank{.threads = static_cast<int>(part.take_count("threads", default_threads())),
                .launcher = launcher ? launcher->text : ""};
    const auto run = part.take("run");
    const auto record = part.take("record");
    const auto command = record ? record : part.take("command");
    if (run.has_value() == command.has_value()) {
      throw bad_input(
          "{}: give either `run`, like \"bench sort\", or your own `command` to time or to "
          "`record`.",
          file.place(table != nullptr ? *table : file.root()));
    }
    if (record) {
      blank.subject = &find_subject("replay");
      blank.settings = take_settings(part, *blank.subject, {});
    }
    (run ? add_subject_points : add_command_points)(study.points, part, blank,
                                                    run ? *run : *command);
    part.refuse_untaken();
    if (study.points.size() > limits::runs)
      throw bad_input("the study has more than {} points.\nSplit it.", limits::runs);
  }
  name_points(study);
  return study;
}

}  // namespace gridcube::study
