#include "study/launch_line.hpp"

#include <algorithm>
#include <filesystem>

#include "core/shell_syntax.hpp"
#include "gridcube/core/error.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::study {
namespace {

using Tokens = std::span<const ShellToken>;

bool is_one_of(const ShellToken& token, std::initializer_list<std::string_view> names) {
  return token.kind == ShellToken::Kind::word &&
         std::ranges::count(names, std::filesystem::path(token.text).filename().string()) > 0;
}

bool is_control(const ShellToken& token) { return token.kind == ShellToken::Kind::control; }
bool is_pipe(const ShellToken& token) { return token.is("|") || token.is("|&"); }

bool is_filter(const ShellToken& token) {
  return is_one_of(token, {"tee", "cat", "grep", "egrep", "fgrep", "sed", "awk", "gawk", "head",
                           "tail", "cut", "tr", "sort", "uniq", "wc", "gzip", "xz", "zstd"});
}

bool redirects_output(const ShellToken& token) {
  return token.kind == ShellToken::Kind::redirection && token.raw.find('>') != std::string::npos;
}

// `2>&1` names none.
bool names_a_file(const ShellToken& redirection) {
  return redirection.raw.ends_with('>') || redirection.raw.ends_with('|') ||
         redirection.raw.ends_with('&');
}

// Where the filters that close the line begin.
std::size_t start_of_filters(Tokens tokens) {
  std::size_t start = tokens.size();
  for (std::size_t i = tokens.size(); i-- > 0;) {
    if (!is_control(tokens[i])) continue;
    if (!is_pipe(tokens[i]) || i + 1 == tokens.size() || !is_filter(tokens[i + 1])) break;
    start = i;
  }
  return start;
}

void refuse_hidden_failures(Tokens tokens) {
  const auto refuse = [](std::string_view what, std::string_view remedy) {
    throw bad_input("{} would let a program fail unseen, and its time pass for a result.\n{}", what,
                    remedy);
  };
  bool has_and = false;
  for (const ShellToken& token : tokens) {
    if (!is_control(token)) continue;
    if (token.is("||") || token.is("&"))
      refuse(quote(token.raw),
             "Leave it out, or put the steps in a script that fails when they do.");
    if (has_and && (token.is(";") || token.is("\n")))
      refuse("`;` or a new line after `&&`", "Join all the steps with `&&`, or all with `;`.");
    has_and = has_and || token.is("&&");
  }
}

void refuse_launchers(Tokens tokens) {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (is_one_of(tokens[i], {"mpirun", "mpiexec", "srun", "orterun"}) ||
        (i == 0 && tokens[i].raw.starts_with('-')))
      throw bad_input(
          "the study starts the launcher itself.\nLeave out {}, or give it in `launcher`.",
          quote(tokens[i].raw));
    if (i > 0 && tokens[i].is(":") && !is_control(tokens[i - 1]))
      throw bad_input(
          "`:` would start more ranks than `ranks` says.\nChoose each rank's program in a script.");
  }
}

// A name with an expansion may differ from rank to rank.
void refuse_shared_writes(Tokens tokens) {
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    const ShellToken& file = tokens[i + 1];
    const bool overwrites =
        redirects_output(tokens[i]) && names_a_file(tokens[i]) && !tokens[i].raw.ends_with(">>");
    const bool copies =
        is_one_of(tokens[i], {"tee"}) && file.kind == ShellToken::Kind::word && !file.is("-a");
    if ((overwrites || copies) && !file.expands && !file.text.starts_with("/dev/"))
      throw bad_input(
          "every rank would write {} at once.\nRedirect only at the end of the command, or append "
          "with `>>`.",
          quote(file.text));
  }
}

std::string_view between(std::string_view line, Tokens tokens) {
  if (tokens.empty()) return {};
  return line.substr(tokens.front().offset,
                     tokens.back().offset + tokens.back().raw.size() - tokens.front().offset);
}

bool is_idle(const ShellToken& token) { return token.is("\n") || token.is(";"); }

Tokens trimmed(Tokens tokens) {
  while (!tokens.empty() && is_idle(tokens.front())) tokens = tokens.subspan(1);
  while (!tokens.empty() && is_idle(tokens.back())) tokens = tokens.first(tokens.size() - 1);
  if (tokens.empty()) throw bad_input("the command is empty.\nName your program.");
  return tokens;
}

void refuse_here_documents(Tokens tokens) {
  if (std::ranges::any_of(
          tokens, [](const ShellToken& token) { return token.is("<<") || token.is("<<-"); }))
    throw bad_input(
        "a here-document cannot follow the launcher.\nPut its text in a file, and write `< FILE`.");
}

}  // namespace

std::string DividedLine::script(std::string_view launcher) const {
  return fmt::format("{}{} bash -e -o pipefail -c {}{}", before, launcher,
                     shell_quote(on_each_rank), after);
}

DividedLine divide_line(std::string_view line) {
  const std::vector<ShellToken> all = scan_shell(line);
  Tokens tokens = trimmed(all);
  refuse_here_documents(tokens);

  DividedLine divided;
  while (tokens.size() > 3 && tokens[0].is("cd") && (tokens[2].is("&&") || is_idle(tokens[2]))) {
    divided.before += fmt::format("cd {} && ", tokens[1].raw);
    tokens = tokens.subspan(3);
  }
  refuse_hidden_failures(tokens);
  refuse_launchers(tokens);

  // After a `cd` on the ranks, a file's name would mean another file to the launcher.
  const bool moves = std::ranges::any_of(
      tokens, [](const ShellToken& token) { return token.is("cd") || token.is("pushd"); });
  const Tokens filters = tokens.subspan(moves ? tokens.size() : start_of_filters(tokens));
  tokens = tokens.first(tokens.size() - filters.size());
  std::size_t last_command = tokens.size();
  while (!moves && last_command > 0 && !is_control(tokens[last_command - 1])) --last_command;

  std::vector<ShellToken> kept(tokens.begin(),
                               tokens.begin() + static_cast<std::ptrdiff_t>(last_command));
  divided.on_each_rank = between(line, kept);
  for (std::size_t i = last_command; i < tokens.size(); ++i) {
    const std::size_t length =
        redirects_output(tokens[i]) && names_a_file(tokens[i]) && i + 1 < tokens.size() ? 2 : 1;
    const bool is_each_ranks_own =
        length == 2 && tokens[i + 1].raw.find("RANK") != std::string::npos;
    const bool is_moved = redirects_output(tokens[i]) && !is_each_ranks_own;
    std::string& side = is_moved ? divided.after : divided.on_each_rank;
    side += fmt::format("{}{}", side.empty() && !is_moved ? "" : " ",
                        between(line, tokens.subspan(i, length)));
    i += length - 1;
  }
  if (!filters.empty()) divided.after += fmt::format(" {}", between(line, filters));
  refuse_shared_writes(kept);
  return divided;
}

}  // namespace gridcube::study
