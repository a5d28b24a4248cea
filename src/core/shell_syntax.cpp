#include "core/shell_syntax.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <utility>

#include "gridcube/core/error.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube {
namespace {

bool is_among(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

std::size_t name_length(std::string_view text) {
  const auto in_name = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  };
  return std::ranges::find_if_not(text, in_name) - text.begin();
}

// Whether `((` starts arithmetic, and not a subshell within a subshell.
bool opens_arithmetic(std::string_view text) {
  if (!text.starts_with("((")) return false;
  int depth = 0;
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '(') ++depth;
    if (text[i] == ')' && --depth == 0) return text.substr(i).starts_with("))");
  }
  return true;
}

// The length of the `name[` or `[` that starts an assignment to an element, or 0.
std::size_t element_prefix(std::string_view text) {
  const std::size_t name = name_length(text);
  if (!text.substr(name).starts_with('[')) return 0;
  int depth = 0;
  for (std::size_t i = name; i < text.size(); ++i) {
    if (text[i] == '[') ++depth;
    if (text[i] != ']' || --depth > 0) continue;
    return text.substr(i).starts_with("]=") || text.substr(i).starts_with("]+=") ? name + 1 : 0;
  }
  return 0;
}

std::size_t control_length(std::string_view text) {
  for (const std::string_view spelling :
       {";;&", ";;", ";&", "&&", "||", "|&", ";", "&", "|", "(", ")", "\n"}) {
    if (text.starts_with(spelling)) return spelling.size();
  }
  return 0;
}

std::size_t redirection_length(std::string_view text) {
  const auto after_digits = [&](std::size_t from) {
    return std::min(text.find_first_not_of("0123456789", from), text.size());
  };
  if (text.starts_with("&>")) return text.starts_with("&>>") ? 3 : 2;
  const std::size_t start = after_digits(0);
  const std::string_view rest = text.substr(start);
  if (rest.starts_with("<(") || rest.starts_with(">(")) return 0;
  if (rest.starts_with(">&") || rest.starts_with("<&")) {
    std::size_t end = after_digits(start + 2);
    if (text.substr(end).starts_with('-')) ++end;
    return end == text.size() || is_among(text[end], " \t\n;&|()<>") ? end : start + 2;
  }
  for (const std::string_view spelling : {"<<<", "<<-", "<<", ">>", "<>", ">|", "<", ">"}) {
    if (rest.starts_with(spelling)) return start + spelling.size();
  }
  return 0;
}

// What the tokens so far mean for the next one.
struct ListState {
  void advance(const ShellToken& token) {
    if (token.kind == ShellToken::Kind::control) {
      if (token.is("(")) ++subshells;
      if (token.is(")") && subshells > 0) --subshells;
      at_command = true;
    } else if (in_test) {
      in_test = !token.is("]]");
    } else if (at_command && token.kind == ShellToken::Kind::word) {
      if (token.is("case")) ++cases;
      if (token.is("esac") && cases > 0) --cases;
      in_test = token.is("[[");
      at_command = token.is_assignment() || (is_reserved_word(token.raw) && !token.is("case"));
    }
  }

  bool at_command = true;
  bool in_test = false;
  bool in_array = false;
  int subshells = 0;
  int cases = 0;
};

class ShellScanner {
 public:
  ShellScanner(std::string_view line, std::span<const std::string> names, ShellOutline& outline,
               int depth)
      : line_(line), names_(names), outline_(outline), depth_(depth) {}

  // Up to the end of the line, or through the `)` that closes a nested list.
  void scan_list(bool nested, ListState state = {}) {
    descend();
    std::vector<ShellToken> tokens;
    for (skip_blanks(); nested || !at_end(); skip_blanks()) {
      require_more("(");
      if (nested && !state.in_test && state.subshells + state.cases == 0 && take(")")) break;
      ShellToken token = scan_token(state);
      if (!tokens.empty()) note_here_document(tokens.back(), token);
      if (token.is("\n")) skip_here_documents();
      state.advance(token);
      tokens.push_back(std::move(token));
    }
    if (!state.in_array) outline_.token_lists.push_back(std::move(tokens));
    --depth_;
  }

 private:
  using Quoting = ShellHole::Quoting;
  using Role = ShellHole::Role;

  std::string_view rest() const { return line_.substr(at_); }
  bool at_end() const { return at_ >= line_.size(); }

  bool take(std::string_view text) {
    if (!rest().starts_with(text)) return false;
    at_ += text.size();
    return true;
  }

  void require_more(std::string_view opening) const {
    if (at_end()) throw bad_input("{} has a {} that is never closed.", quote(line_), opening);
  }

  void descend() {
    constexpr int deepest = 200;
    if (++depth_ > deepest)
      throw bad_input("{} is nested more than {} deep.\nPut it in a script.", quote(line_),
                      deepest);
  }

  void skip_blanks() {
    while (take(" ") || take("\t") || take("\\\n")) {
    }
    if (rest().starts_with('#')) at_ = std::min(line_.find('\n', at_), line_.size());
  }

  bool take_hole(Quoting quoting, Role role, ShellToken& word) {
    if (!rest().starts_with('{')) return false;
    for (std::size_t name = 0; name < names_.size(); ++name) {
      const std::size_t start = at_;
      // Another shell's `${name}` is no hole either.
      if (at_ > 0 && line_[at_ - 1] == '$' && !names_[name].empty()) continue;
      if (!take("{" + names_[name] + "}")) continue;
      outline_.holes.push_back({start, name, quoting, role});
      word.text += line_.substr(start, at_ - start);
      return true;
    }
    return false;
  }

  ShellToken scan_token(const ListState& state) {
    ShellToken token{.offset = at_, .first_hole = outline_.holes.size()};
    const std::size_t redirection = redirection_length(rest());
    const std::size_t control = redirection > 0 ? 0 : control_length(rest());
    if (!state.in_test && opens_arithmetic(rest())) {
      take("((");
      scan_arithmetic("))", Role::arithmetic);
      keep_expansion(token, token.offset);
    } else if (redirection + control > 0) {
      token.text = rest().substr(0, redirection + control);
      at_ += redirection + control;
      if (!state.in_test)
        token.kind = control > 0 ? ShellToken::Kind::control : ShellToken::Kind::redirection;
    } else {
      scan_word(token, state);
    }
    token.raw = line_.substr(token.offset, at_ - token.offset);
    token.end_hole = outline_.holes.size();
    return token;
  }

  void scan_word(ShellToken& word, const ListState& state) {
    const std::size_t prefix = state.at_command || state.in_array ? element_prefix(rest()) : 0;
    if (prefix > 0) {
      at_ += prefix;
      scan_arithmetic("]", Role::subscript);
      keep_expansion(word, word.offset);
    }
    while (!at_end()) {
      const std::size_t start = at_;
      if (take("<(") || take(">(")) {
        scan_list(true);
        keep_expansion(word, start);
      } else if (opens_word_list(word, state)) {
        take("(");
        scan_list(true, {.at_command = false, .in_array = true});
        keep_expansion(word, start);
      } else if (is_among(line_[at_], " \t\n;&|()<>")) {
        return;
      } else if (!scan_quoted_or_expanded(word, Role::text)) {
        word.expands = word.expands || starts_pattern(word);
        word.text += line_[at_++];
      }
    }
  }

  // An array's `name=(`, or an extended pattern's `@(`.
  bool opens_word_list(const ShellToken& word, const ListState& state) const {
    return line_[at_] == '(' && at_ > word.offset &&
           is_among(line_[at_ - 1], state.at_command ? "=" : "=?*+@!");
  }

  bool starts_pattern(const ShellToken& word) const {
    const char letter = line_[at_];
    if (letter == '~') return at_ == word.offset || is_among(line_[at_ - 1], "=:");
    if (letter != '[' && letter != '{') return letter == '*' || letter == '?';
    const std::size_t close = rest().find_first_of(letter == '[' ? "] \t\n" : "} \t\n");
    return close != std::string_view::npos && close > 1 && is_among(rest()[close], "]}");
  }

  void keep_expansion(ShellToken& word, std::size_t start) const {
    word.text += line_.substr(start, at_ - start);
    word.expands = true;
  }

  // Outside quotes. False if the next letter is an ordinary one.
  bool scan_quoted_or_expanded(ShellToken& word, Role role) {
    if (take("\\\n")) return true;
    if (take("\\")) {
      word.text += at_end() ? '\\' : line_[at_++];
    } else if (take("'")) {
      scan_single_quotes(word, Quoting::single_quotes, role);
    } else if (take("$'")) {
      scan_single_quotes(word, Quoting::ansi_c, role);
    } else if (take("\"") || take("$\"")) {
      scan_double_quotes(word, role);
    } else {
      return take_hole(Quoting::none, role, word) || scan_expansion(word, false);
    }
    return true;
  }

  void scan_single_quotes(ShellToken& word, Quoting quoting, Role role) {
    while (!take("'")) {
      require_more("'");
      if (take_hole(quoting, role, word)) continue;
      word.text +=
          quoting == Quoting::ansi_c && take("\\") ? scan_escape() : std::string(1, line_[at_++]);
    }
  }

  std::string scan_escape() {
    require_more("'");
    constexpr std::string_view letters = "abeEfnrtv\\'\"?";
    constexpr std::string_view meanings = "\a\b\033\033\f\n\r\t\v\\'\"?";
    if (is_among(line_[at_], letters)) return {meanings[letters.find(line_[at_++])]};
    const bool hexadecimal = line_[at_] == 'x';
    const std::string_view digits = hexadecimal ? rest().substr(1, 2) : rest().substr(0, 3);
    unsigned code = 0;
    const char* end =
        std::from_chars(digits.data(), digits.data() + digits.size(), code, hexadecimal ? 16 : 8)
            .ptr;
    if (end == digits.data()) return {'\\', line_[at_++]};
    at_ = end - line_.data();
    return {static_cast<char>(code)};
  }

  void scan_double_quotes(ShellToken& word, Role role) {
    while (!take("\"")) {
      require_more("\"");
      if (take("\\\n") || take_hole(Quoting::double_quotes, role, word) ||
          scan_expansion(word, true))
        continue;
      if (take("\\")) {
        require_more("\"");
        if (!is_among(line_[at_], "$`\"\\")) word.text += '\\';
      }
      word.text += line_[at_++];
    }
  }

  bool scan_expansion(ShellToken& word, bool in_double_quotes) {
    const std::size_t start = at_;
    if (take("`")) {
      scan_backticks(in_double_quotes);
    } else if (!take("$")) {
      return false;
    } else if (opens_arithmetic(rest())) {
      take("((");
      scan_arithmetic("))", Role::arithmetic);
    } else if (take("(")) {
      scan_list(true);
    } else if (take("[")) {
      scan_arithmetic("]", Role::arithmetic);
    } else if (take("{")) {
      scan_parameter();
    } else {
      take("$");
    }
    keep_expansion(word, start);
    return true;
  }

  // Bash removes one level of backslashes, and then reads the text as a line.
  void scan_backticks(bool in_double_quotes) {
    std::string inner;
    std::vector<std::size_t> origins;
    while (!take("`")) {
      require_more("`");
      if (line_[at_] == '\\' && at_ + 1 < line_.size() &&
          is_among(line_[at_ + 1], in_double_quotes ? "$`\\\"" : "$`\\"))
        ++at_;
      origins.push_back(at_);
      inner += line_[at_++];
    }
    const std::size_t first = outline_.holes.size();
    ShellScanner(inner, names_, outline_, depth_).scan_list(false);
    for (ShellHole& hole : std::span(outline_.holes).subspan(first)) {
      hole.offset = origins[hole.offset];
      ++hole.backticks;
    }
  }

  void scan_arithmetic(std::string_view closing, Role role) {
    descend();
    ShellToken inner;
    for (int brackets = 0; brackets > 0 || !take(closing);) {
      require_more("bracket");
      if (scan_quoted_or_expanded(inner, role)) continue;
      const char letter = line_[at_++];
      if (is_among(letter, "([")) ++brackets;
      if (is_among(letter, ")]")) --brackets;
      if (std::isalpha(static_cast<unsigned char>(letter)) != 0) inner.expands = true;
    }
    if (inner.expands) outline_.computes_with_text = true;
    --depth_;
  }

  void scan_parameter() {
    descend();
    ShellToken inner;
    if (!at_end() && is_among(line_[at_], "#!@*?$-")) ++at_;
    do {
      at_ += name_length(rest());
    } while (take_hole(Quoting::none, Role::name, inner));
    if (take("[")) scan_arithmetic("]", Role::subscript);
    if (rest().size() > 1 && line_[at_] == ':' && !is_among(line_[at_ + 1], "-=?+")) {
      scan_arithmetic("}", Role::arithmetic);
    } else {
      while (!take("}")) {
        require_more("${");
        if (!scan_quoted_or_expanded(inner, Role::operand)) ++at_;
      }
    }
    --depth_;
  }

  void note_here_document(const ShellToken& before, const ShellToken& word) {
    const std::string_view raw = before.raw;
    if (before.kind != ShellToken::Kind::redirection || raw.ends_with("<<<")) return;
    if (raw.ends_with("<<") || raw.ends_with("<<-"))
      here_documents_.push_back({word.text, raw.ends_with('-')});
  }

  void skip_here_documents() {
    ShellToken body;
    for (const HereDocument& document : std::exchange(here_documents_, {})) {
      for (bool last = false; !last && !at_end(); take("\n")) {
        while (document.strips_tabs && take("\t")) {
        }
        const std::size_t end = std::min(line_.find('\n', at_), line_.size());
        last = line_.substr(at_, end - at_) == document.delimiter;
        while (at_ < end) {
          if (!take_hole(Quoting::here_document, Role::text, body)) ++at_;
        }
      }
    }
  }

  struct HereDocument {
    std::string delimiter;
    bool strips_tabs;
  };

  std::string_view line_;
  std::span<const std::string> names_;
  ShellOutline& outline_;
  int depth_;
  std::size_t at_ = 0;
  // Their bodies start after the next newline.
  std::vector<HereDocument> here_documents_;
};

}  // namespace

bool ShellToken::is_assignment() const {
  const std::size_t name = name_length(raw);
  const std::string_view rest = std::string_view(raw).substr(name);
  return name > 0 && std::isdigit(static_cast<unsigned char>(raw[0])) == 0 &&
         (rest.starts_with('=') || rest.starts_with("+=") || element_prefix(raw) > 0);
}

bool is_reserved_word(std::string_view word) {
  static constexpr std::array<std::string_view, 22> reserved{
      "!",  "[[",  "]]",       "case", "coproc", "do",     "done", "elif", "else",  "esac",  "fi",
      "if", "for", "function", "in",   "{",      "select", "then", "time", "until", "while", "}"};
  return std::ranges::find(reserved, word) != reserved.end();
}

ShellOutline outline_shell(std::string_view line, std::span<const std::string> hole_names) {
  ShellOutline outline;
  ShellScanner(line, hole_names, outline, 0).scan_list(false);
  return outline;
}

std::vector<ShellToken> scan_shell(std::string_view line) {
  return std::move(outline_shell(line, {}).token_lists.back());
}

}  // namespace gridcube
