#include "core/shell_readers.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace gridcube {
namespace {

using ShellWords = std::span<const ShellToken* const>;

bool is_listed(std::string_view word, std::string_view list) {
  for (std::size_t start = 0; start < list.size();) {
    const std::size_t end = std::min(list.find(' ', start), list.size());
    if (list.substr(start, end - start) == word) return true;
    start = end + 1;
  }
  return false;
}

// A program that takes code on its command line. The lists are separated by spaces.
struct Interpreter {
  // What its arguments are if no option gives the code.
  enum class Operands { data, script_file, code_first, code };

  std::string_view names;
  Operands operands;
  std::string_view code_options{};
  std::string_view options_with_value{};
  ValueUse::Kind kind = ValueUse::Kind::code;
};

const Interpreter* find_interpreter(std::string_view program) {
  using enum Interpreter::Operands;
  // In these, a slash or a comma can end a pattern.
  constexpr auto patterns = ValueUse::Kind::pattern_code;
  static constexpr Interpreter known[]{
      {"sh bash dash ash zsh ksh mksh csh tcsh fish source", script_file, "-c", "-o -O"},
      {"eval trap alias ssh rsh pdsh clush watch parallel tmux bsub at batch sqlite duckdb expect "
       "bc dc",
       code},
      {"su runuser sg flock script", data, "-c --command"},
      {"nix-shell", data, "--run --command"},
      {"sbatch", script_file, "--wrap"},
      {"env", data, "-S --split-string"},
      {"python pypy ipython", script_file, "-c", "-W -X"},
      {"perl ruby", script_file, "-e -E", "-I", patterns},
      {"node nodejs", script_file, "-e -p --eval --print"},
      {"R Rscript julia lua luajit gnuplot tclsh", script_file, "-e -E --eval"},
      {"php matlab octave", script_file, "-r -batch --eval"},
      {"psql mysql mariadb", data, "-c -e --command --execute"},
      {"awk gawk mawk nawk", code_first, "-e --source", "-v -F"},
      {"sed", code_first, "-e --expression", "", patterns},
      {"jq yq", code_first}};
  // Without its folder and its version, as in /usr/bin/python3.12.
  program.remove_prefix(program.rfind('/') + 1);
  program = program.substr(0, program.find_last_not_of("0123456789.") + 1);
  const auto* found = std::ranges::find_if(
      known, [&](const Interpreter& each) { return is_listed(program, each.names); });
  return found == std::end(known) ? nullptr : found;
}

enum class CodePlace { nowhere, this_word, next_word };

// Short options may come in a cluster, as in `bash -lc` and `perl -ne`.
CodePlace code_place(std::string_view option, std::string_view code_options) {
  if (is_listed(option, code_options)) return CodePlace::next_word;
  if (option.starts_with("--"))
    return is_listed(option.substr(0, option.find('=')), code_options) ? CodePlace::this_word
                                                                       : CodePlace::nowhere;
  const auto is_letter = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  for (std::size_t i = 1; i < option.size() && is_letter(option[i]); ++i) {
    if (!is_listed(std::string{'-', option[i]}, code_options)) continue;
    return std::ranges::all_of(option.substr(i), is_letter) ? CodePlace::next_word
                                                            : CodePlace::this_word;
  }
  return CodePlace::nowhere;
}

class UseFinder {
 public:
  explicit UseFinder(const ShellOutline& outline) : uses_(outline.holes.size()) {
    // Twice, since a substitution is listed before the assignments that it may read.
    for (int pass = 0; pass < 2; ++pass) {
      for (const std::vector<ShellToken>& tokens : outline.token_lists) read_list(tokens);
    }
  }

  std::vector<ValueUse> take() { return std::move(uses_); }

 private:
  using Kind = ValueUse::Kind;

  // The word's own holes, and those that reach it through variables.
  std::vector<std::size_t> holes_of(const ShellToken& word) const {
    std::vector<std::size_t> holes;
    for (std::size_t hole = word.first_hole; hole < word.end_hole; ++hole) holes.push_back(hole);
    for (const auto& [name, hole] : variables_) {
      if (word.expands && (mentions(word, "$" + name) || mentions(word, "${" + name)))
        holes.push_back(hole);
    }
    return holes;
  }

  static bool mentions(const ShellToken& word, const std::string& variable) {
    for (std::size_t at = 0; (at = word.raw.find(variable, at)) != std::string::npos;) {
      at += variable.size();
      const auto next = static_cast<unsigned char>(word.raw[at]);
      if (std::isalnum(next) == 0 && next != '_') return true;
    }
    return false;
  }

  void mark(const ShellToken& word, Kind kind, std::string_view reader) {
    for (const std::size_t hole : holes_of(word)) {
      // A number may be a part of the word, or the argument of a command within it.
      const bool indirect = word.raw.find_first_of("$`") != std::string::npos;
      const Kind meant = kind == Kind::integer && indirect ? Kind::code : kind;
      if (meant <= uses_[hole].kind) continue;
      uses_[hole].kind = meant;
      uses_[hole].reader = reader;
    }
  }

  void mark(ShellWords words, Kind kind, std::string_view reader) {
    for (const ShellToken* word : words) mark(*word, kind, reader);
  }

  void assign(std::string_view name, const ShellToken& word) {
    for (const std::size_t hole : holes_of(word)) {
      const std::pair variable{std::string(name.substr(0, name.find_first_of("[+="))), hole};
      if (std::ranges::find(variables_, variable) == variables_.end())
        variables_.push_back(variable);
    }
  }

  void read_list(const std::vector<ShellToken>& tokens) {
    std::vector<const ShellToken*> words;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const ShellToken& token = tokens[i];
      note_patterns(token);
      if (token.kind == ShellToken::Kind::control) {
        read_command(std::exchange(words, {}));
        if (!is_listed(token.raw, "| |& ( )")) input_.clear();
      } else if (i > 0 && tokens[i - 1].is("<<<")) {
        input_.push_back(&token);
      } else if (token.kind == ShellToken::Kind::word && !(i > 0 && takes_file(tokens[i - 1]))) {
        words.push_back(&token);
      }
    }
    read_command(words);
    input_.clear();
  }

  static bool takes_file(const ShellToken& token) {
    return token.kind == ShellToken::Kind::redirection &&
           (token.raw.ends_with('>') || token.raw.ends_with('<'));
  }

  // In `{a,{}}`, `[{}]` and `~{}` a comma, a dash or a name would have a meaning.
  void note_patterns(const ShellToken& word) {
    const bool has_braces =
        std::cmp_greater(std::ranges::count(word.raw, '{'), word.end_hole - word.first_hole);
    if (word.expands && (has_braces || word.raw.find_first_of("[~") != std::string::npos))
      need_quotes(word);
  }

  void need_quotes(const ShellToken& word) {
    for (std::size_t hole = word.first_hole; hole < word.end_hole; ++hole)
      uses_[hole].needs_quotes = true;
  }

  void read_command(ShellWords words) {
    for (const ShellToken* word : words) {
      if (word->is_assignment()) assign(word->raw, *word);
    }
    while (!words.empty() &&
           (words[0]->is_assignment() ||
            is_listed(words[0]->raw, "! { if then elif else while until do time command builtin")))
      words = words.subspan(1);
    if (words.empty()) return;
    read_builtin(words[0]->text, words.subspan(1));
    if (is_listed(words[0]->text, "echo printf")) {
      input_.insert(input_.end(), words.begin(), words.end());
      return;
    }
    // At any position, since `env`, `srun`, `xargs` and their like start other programs.
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string& program = i == 0 && words[i]->is(".") ? "source" : words[i]->text;
      const ShellWords arguments = words.subspan(i + 1);
      if (const Interpreter* interpreter = find_interpreter(program)) {
        read_arguments(*interpreter, program, arguments);
      } else if (program == "xargs") {
        mark(input_, Kind::code, program);
      } else if (may_be_interpreter(*words[i], arguments)) {
        mark(*arguments[1], Kind::code, program);
      }
    }
  }

  // As in `$SHELL -c 'echo {}'`, but not `$CC -c {}`.
  static bool may_be_interpreter(const ShellToken& program, ShellWords arguments) {
    return (program.expands || program.end_hole > program.first_hole) && arguments.size() > 1 &&
           is_listed(arguments[0]->text, "-c -e") &&
           arguments[1]->text.find_first_of(" (;") != std::string::npos;
  }

  void read_builtin(const std::string& name, ShellWords arguments) {
    if (arguments.empty()) return;
    if (is_listed(name, "[[ [ test")) {
      read_test(name, arguments);
    } else if (is_listed(name, "declare typeset local readonly export")) {
      read_declaration(name, arguments);
    } else if (is_listed(name, "for select")) {
      for (const ShellToken* word : arguments) assign(arguments[0]->text, *word);
    } else if (name == "let") {
      mark(arguments, Kind::integer, name);
    } else if (is_listed(name, "read unset mapfile readarray")) {
      mark(arguments, Kind::code, name);
      for (const ShellToken* variable : arguments) {
        for (const ShellToken* word : input_) assign(variable->text, *word);
      }
    } else if (name == "printf") {
      read_printf(arguments);
    }
  }

  void read_printf(ShellWords arguments) {
    if (arguments.size() > 2 && arguments[0]->is("-v")) {
      mark(*arguments[1], Kind::code, "printf -v");
      for (const ShellToken* word : arguments) assign(arguments[1]->text, *word);
      arguments = arguments.subspan(2);
    }
    mark(*arguments[arguments.size() > 1 && arguments[0]->is("--") ? 1 : 0], Kind::format,
         "printf");
  }

  void read_test(const std::string& name, ShellWords words) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (name == "[[") need_quotes(*words[i]);
      if (i + 1 == words.size()) break;
      if (words[i]->is("-v")) mark(*words[i + 1], Kind::code, "-v");
      if (name != "[[" || i == 0 || !is_listed(words[i]->raw, "-eq -ne -lt -le -gt -ge")) continue;
      for (const ShellToken* side : {words[i - 1], words[i + 1]})
        mark(*side, Kind::integer, words[i]->raw);
    }
  }

  void read_declaration(const std::string& name, ShellWords words) {
    std::string options;
    for (const ShellToken* word : words) {
      if (word->text.starts_with('-')) options += word->text;
      const bool is_list = word->raw.find("=(") != std::string::npos;
      if (options.find('i') != std::string::npos) {
        mark(*word, Kind::integer, name + " -i");
      } else if (!word->is_assignment() || word->raw.find('[') < word->raw.find('=') ||
                 (options.find_first_of("aAn") != std::string::npos && !is_list)) {
        mark(*word, Kind::code, name);
      }
    }
  }

  void read_arguments(const Interpreter& interpreter, const std::string& name, ShellWords words) {
    using enum Interpreter::Operands;
    if (interpreter.operands == code) {
      mark(words, interpreter.kind, name);
      mark(input_, interpreter.kind, name);
      return;
    }
    bool has_code = false;
    const ShellToken* operand = read_options(interpreter, name, words, has_code);
    if (has_code || interpreter.operands == data) return;
    if (operand != nullptr &&
        (interpreter.operands == code_first || operand->raw.starts_with("<(")))
      mark(*operand, interpreter.kind, name);
    if (interpreter.operands == script_file && (operand == nullptr || operand->is("/dev/stdin")))
      mark(input_, interpreter.kind, name);
  }

  // Marks the code that options give, and returns the first operand.
  const ShellToken* read_options(const Interpreter& interpreter, const std::string& name,
                                 ShellWords words, bool& has_code) {
    const ShellToken* operand = nullptr;
    bool code_follows = false;
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string& text = words[i]->text;
      const bool is_option = text.starts_with('-');
      const CodePlace place =
          is_option ? code_place(text, interpreter.code_options) : CodePlace::nowhere;
      if (place == CodePlace::this_word || (code_follows && !is_listed(text, "-- -e -u -x -l"))) {
        mark(*words[i], interpreter.kind, name);
        has_code = true;
        code_follows = false;
      } else if (place == CodePlace::next_word) {
        code_follows = true;
      } else if (is_listed(text, interpreter.options_with_value)) {
        ++i;
      } else if (is_listed(text, "--arg --argjson")) {
        i += 2;
      } else if (text == "-f" && interpreter.operands == Interpreter::Operands::code_first) {
        has_code = true;
      } else if (!is_option && operand == nullptr) {
        operand = words[i];
        // The rest are the script's own.
        if (interpreter.operands == Interpreter::Operands::script_file && name != "sbatch") break;
      }
    }
    return operand;
  }

  std::vector<ValueUse> uses_;
  // Each variable, with a hole whose value it may hold.
  std::vector<std::pair<std::string, std::size_t>> variables_;
  // Words that reach the present command's standard input.
  std::vector<const ShellToken*> input_;
};

}  // namespace

std::vector<ValueUse> find_value_uses(const ShellOutline& outline) {
  return UseFinder(outline).take();
}

}  // namespace gridcube
