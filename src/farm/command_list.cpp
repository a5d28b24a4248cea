#include "farm/command_list.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/line_reader.hpp"
#include "core/shell_template.hpp"
#include "farm/foreign_syntax.hpp"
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
  constexpr double bytes_each = 340;
  require_memory(static_cast<double>(commands.size()) * bytes_each, std::ssize(commands),
                 "commands");
  commands.push_back({id, std::move(text)});
}

// Visits the lines that are not blank, with their numbers.
void for_each_line(const std::string& file,
                   const std::function<void(std::int64_t, std::string_view)>& visit) {
  LineReader lines(file, LineReader::Passes::one);
  std::int64_t number = 0;
  while (const auto line = lines.next()) {
    ++number;
    try {
      if (!trim(*line).empty()) visit(number, *line);
    } catch (const Error& error) {
      throw error.at(lines.place());
    }
  }
}

CommandList read_list(const std::string& file) {
  CommandList list;
  for_each_line(file, [&](std::int64_t number, std::string_view line) {
    refuse_foreign_line(trim(line));
    if (trim(line).starts_with('#')) return;
    if (line.ends_with('\\') && !line.ends_with("\\\\"))
      throw bad_input(
          "the line ends in a backslash, but each line is a command of its own.\nJoin it to the "
          "next.");
    add_command(list.commands, number, std::string(trim(line)));
  });
  if (list.commands.empty()) throw bad_input("{} is empty.\nPut one command on each line.", file);
  return list;
}

std::string without_extension(const std::string& path) {
  const std::size_t last = path.find_last_of("./");
  return last != std::string::npos && path[last] == '.' ? path.substr(0, last) : path;
}

// As in dirname(1).
std::string folder_of(const std::string& path) {
  const std::size_t name_end = path.find_last_not_of('/');
  const std::size_t slash = path.rfind('/', name_end);
  if (slash == std::string::npos) return ".";
  const std::size_t folder_end = path.find_last_not_of('/', slash);
  return folder_end == std::string::npos ? "/" : path.substr(0, folder_end + 1);
}

// The holes are GNU parallel's.
class TemplateList {
 public:
  explicit TemplateList(std::string_view pattern) : template_(pattern, hole_names()) {
    refuse_foreign_template(pattern);
    const auto holes = std::ranges::count_if(
        hole_names(), [&](const std::string& name) { return template_.has(name); });
    if (holes == 0) throw bad_input("it has no {{}}.\nPut one where each value is to go.");
    if (holes == 1 && template_.has("")) list_.pattern = pattern;
  }

  void add(std::int64_t id, const std::string& value) {
    const std::string name = value.substr(value.rfind('/') + 1);
    const std::array parts{value,
                           without_extension(value),
                           name,
                           folder_of(value),
                           without_extension(name),
                           std::to_string(list_.commands.size() + 1)};
    add_command(list_.commands, id, template_.fill(parts));
    if (!list_.pattern.empty()) list_.values.push_back(value);
  }

  CommandList take() { return std::move(list_); }

 private:
  static std::vector<std::string> hole_names() { return {"", ".", "/", "//", "/.", "#"}; }

  ShellTemplate template_;
  CommandList list_;
};

struct ValueRange {
  std::int64_t first;
  std::int64_t last;
  std::size_t digits;
};

// As in bash, a leading zero at either end pads all values to the longer end.
ValueRange parse_values(std::string_view text) {
  const auto range = parse_range(text, limits::commands);
  if (!range) throw bad_input("{} is not a range.\nWrite it like 1..50000.", quote(text));
  const std::string_view from = trim(text.substr(0, text.find("..")));
  const std::string_view to = trim(text.substr(text.find("..") + 2));
  const auto is_padded = [](std::string_view end) { return end.size() > 1 && end[0] == '0'; };
  return {range->first, range->second,
          is_padded(from) || is_padded(to) ? std::max(from.size(), to.size()) : 1};
}

CommandList fill_template(const Settings& options) {
  TemplateList filled =
      options.get(parameter::pattern, [](std::string_view text) { return TemplateList(text); });
  if (const auto values = options.find(parameter::range, parse_values)) {
    for (std::int64_t value = values->first; value <= values->last; ++value)
      filled.add(value, fmt::format("{:0{}}", value, values->digits));
    return filled.take();
  }
  const std::string file = options.text(parameter::inputs);
  for_each_line(file, [&](std::int64_t number, std::string_view line) {
    filled.add(number, std::string(line));
  });
  CommandList list = filled.take();
  if (list.commands.empty()) throw bad_input("{} is empty.\nPut one value on each line.", file);
  return list;
}

}  // namespace

CommandList read_commands(const Settings& options) {
  using namespace parameter;
  const int sources = static_cast<int>(options.has(commands)) +
                      static_cast<int>(options.has(range)) + static_cast<int>(options.has(inputs));
  if (sources != 1 || options.has(commands) == options.has(pattern)) {
    throw bad_input(
        "give a file of commands, or a --template that holds {{}} with either --range or "
        "--inputs.");
  }
  CommandList list =
      options.has(commands) ? read_list(options.text(commands)) : fill_template(options);
  std::unordered_map<std::string_view, std::int64_t> seen(list.commands.size());
  for (ShellCommand& command : list.commands) command.occurrence = seen[command.text]++;
  return list;
}

}  // namespace gridcube::farm
