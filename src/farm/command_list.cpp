#include "farm/command_list.hpp"

#include <unordered_map>

#include "core/line_reader.hpp"
#include "gridcube/core/memory.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::farm {
namespace {

void add_command(std::vector<ShellCommand>& commands, std::int64_t id, std::string text) {
  if (text.size() > limits::command_bytes)
    throw bad_input(
        "command {} is longer than the {} bytes that Linux passes to a shell.\nPut it in a script.",
        id, limits::command_bytes);
  if (std::ssize(commands) == limits::commands)
    throw bad_input("there are more than {} commands.\nSplit the list.", limits::commands);
  // With its task and its results.
  constexpr double bytes_each = 280;
  require_memory(static_cast<double>(commands.size()) * bytes_each, std::ssize(commands),
                 "commands");
  commands.push_back({id, std::move(text)});
}

// Without a template each line is a command, and `#` starts a comment.
void add_lines(std::vector<ShellCommand>& commands, const std::string& file,
               const std::string& pattern) {
  LineReader lines(file, LineReader::Passes::one);
  std::int64_t number = 0;
  while (const auto line = lines.next()) {
    ++number;
    if (trim(*line).empty() || (pattern.empty() && trim(*line).starts_with('#'))) continue;
    if (pattern.empty() && line->ends_with('\\') && !line->ends_with("\\\\")) {
      throw bad_input(
          "{}: the line ends in a backslash, but each line is a command of its own.\nJoin it to "
          "the next.",
          lines.place());
    }
    add_command(commands, number,
                pattern.empty() ? std::string(trim(*line)) : fill_template(pattern, *line));
  }
  if (commands.empty())
    throw bad_input("{} is empty.\nPut one {} on each line.", file,
                    pattern.empty() ? "command" : "value");
}

std::pair<std::int64_t, std::int64_t> parse_values(std::string_view text) {
  const auto range = parse_range(text, limits::commands);
  if (!range) throw bad_input("{} is not a range.\nWrite it like 1..50000.", quote(text));
  return *range;
}

}  // namespace

std::string fill_template(std::string_view pattern, std::string_view value) {
  std::string command = fmt::format("item={}; ", shell_quote(value));
  char quoting = 0;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const char letter = pattern[i];
    if (pattern.substr(i).starts_with("{}")) {
      command += quoting == '\'' ? R"('"$item"')" : quoting == '"' ? "${item}" : R"("$item")";
      ++i;
      continue;
    }
    command += letter;
    if (letter == '\\' && quoting != '\'' && i + 1 < pattern.size()) {
      command += pattern[++i];
    } else if (letter == quoting) {
      quoting = 0;
    } else if (quoting == 0 && (letter == '\'' || letter == '"')) {
      quoting = letter;
    }
  }
  return command;
}

std::vector<ShellCommand> read_commands(const Settings& options) {
  using namespace parameter;
  const std::string form = options.text(pattern);
  const int sources = static_cast<int>(options.has(commands)) +
                      static_cast<int>(options.has(range)) + static_cast<int>(options.has(inputs));
  if (sources != 1 || options.has(commands) == options.has(pattern) ||
      (options.has(pattern) && form.find("{}") == std::string::npos)) {
    throw bad_input(
        "give a file of commands, or a --template that holds {{}} with either --range or "
        "--inputs.");
  }
  std::vector<ShellCommand> list;
  if (const auto values = options.find(range, parse_values)) {
    for (std::int64_t value = values->first; value <= values->second; ++value)
      add_command(list, value, fill_template(form, std::to_string(value)));
  } else {
    add_lines(list, options.text(options.has(commands) ? commands : inputs), form);
  }
  std::unordered_map<std::string_view, std::int64_t> seen(list.size());
  for (ShellCommand& command : list) command.occurrence = seen[command.text]++;
  return list;
}

}  // namespace gridcube::farm
