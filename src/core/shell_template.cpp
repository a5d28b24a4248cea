#include "core/shell_template.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "gridcube/core/text.hpp"

namespace gridcube {
namespace {

bool has_any(std::string_view text, std::string_view letters) {
  return text.find_first_of(letters) != std::string_view::npos;
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// Letters of any language, digits, `_` and the given marks.
bool is_plain(std::string_view text, std::string_view marks) {
  return !text.empty() && std::ranges::all_of(text, [&](char letter) {
    const auto code = static_cast<unsigned char>(letter);
    return code >= 0x80 || std::isalnum(code) != 0 || letter == '_' || has_any(marks, {&letter, 1});
  });
}

std::optional<std::int64_t> decimal_value(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return {};
  return number;
}

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    if (has_any(special, {&letter, 1})) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string within_single_quotes(std::string_view text) {
  std::string escaped;
  for (const char letter : text) escaped += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return escaped;
}

// Whether the text ends in a `$name` or an escape like `\x4`, which more letters would lengthen.
bool ends_open(std::string_view text, char opener) {
  while (!text.empty() && is_plain(text.substr(text.size() - 1), "")) text.remove_suffix(1);
  return text.ends_with(opener);
}

std::string spell_integer(const std::string& value, std::string_view before) {
  // After `10#` or another digit it is part of a number. Alone, 010 would be octal.
  if (!before.empty() && is_digits(value) && is_plain(before.substr(before.size() - 1), "#"))
    return value;
  const std::int64_t number = decimal_value(value).value_or(0);
  const bool joins_operator = number < 0 && (before.ends_with('-') || before.ends_with(':'));
  return joins_operator ? fmt::format("({})", number) : std::to_string(number);
}

}  // namespace

ShellTemplate::ShellTemplate(std::string_view pattern, std::vector<std::string> hole_names)
    : pattern_(pattern),
      names_(std::move(hole_names)),
      outline_(outline_shell(pattern_, names_)),
      uses_(find_value_uses(outline_)) {
  for (std::size_t i = 0; i < uses_.size(); ++i) {
    using enum ShellHole::Role;
    const ShellHole& hole = outline_.holes[i];
    const bool is_key = hole.role == subscript && pattern_.find(" -A ") != std::string::npos;
    if (hole.role == name || is_key) {
      uses_[i] = {ValueUse::Kind::pattern_code, "bash"};
    } else if (hole.role == arithmetic || hole.role == subscript) {
      uses_[i] = {ValueUse::Kind::integer, "bash"};
    } else if (hole.quoting == ShellHole::Quoting::here_document) {
      uses_[i] = {ValueUse::Kind::code, "the reader of a here-document"};
    }
  }
}

bool ShellTemplate::has(std::string_view name) const {
  return std::ranges::any_of(outline_.holes,
                             [&](const ShellHole& hole) { return names_[hole.name] == name; });
}

std::size_t ShellTemplate::end_of(const ShellHole& hole) const {
  return hole.offset + names_[hole.name].size() + 2;
}

Error ShellTemplate::refusal(std::size_t hole, const std::string& value,
                             std::string_view cause) const {
  return bad_input("the value {} cannot fill {{{}}} in {}: {}", quote(value),
                   names_[outline_.holes[hole].name], quote(pattern_), cause);
}

void ShellTemplate::check(std::size_t hole, const std::string& value) const {
  using enum ValueUse::Kind;
  const ValueUse& use = uses_[hole];
  const ShellHole::Role role = outline_.holes[hole].role;
  const auto refuse_if = [&](bool unsafe, fmt::format_string<const std::string&> cause) {
    if (unsafe) throw refusal(hole, value, fmt::format(cause, use.reader));
  };
  refuse_if(value.find('\0') != std::string::npos, "no command can hold a zero byte.");
  refuse_if(use.kind == integer && !decimal_value(value),
            "{} does arithmetic there, which needs a whole number.");
  refuse_if(use.kind == format && has_any(value, "%\\"),
            "{} would read it as a format.\nPass it as an argument, for a %s.");
  const std::string_view marks = role == ShellHole::Role::name ? ""
                                 : use.kind == code            ? "+,-./:=@"
                                                               : "+-.";
  refuse_if((use.kind == code || use.kind == pattern_code) && !is_plain(value, marks),
            "{} would read it as code.\nPass it as an argument or in a variable, as in sh -c 'echo "
            "\"$1\"' sh VALUE.");
  refuse_if(use.kind == code && is_digits(value) && value.size() > 1 && value[0] == '0' &&
                pattern_.find("((", 0) < outline_.holes[hole].offset &&
                pattern_[outline_.holes[hole].offset - 1] != '#' &&
                pattern_.find("))", outline_.holes[hole].offset) != std::string::npos,
            "{} could read it as an octal number.\nWrite 10# before it.");
  refuse_if(role == ShellHole::Role::operand && has_any(value, "\"'`$\\}\n"),
            "no quoting of it is safe within ${{...}}.\nPut it in a variable first.");
  refuse_if(outline_.computes_with_text && value.find('[') != std::string::npos &&
                has_any(value.substr(value.find('[')), "$`"),
            "bash would run its subscript if it reached the line's arithmetic.");
}

std::string ShellTemplate::spell(std::size_t hole, const std::string& value,
                                 std::string_view before) const {
  using enum ShellHole::Quoting;
  const ShellHole& place = outline_.holes[hole];
  if (uses_[hole].kind == ValueUse::Kind::integer) return spell_integer(value, before);
  if (place.role == ShellHole::Role::name || place.quoting == here_document) return value;
  if (place.quoting == single_quotes) return within_single_quotes(value);
  if (place.quoting == ansi_c)
    return (ends_open(before, '\\') ? "'$'" : "") + with_backslashes(value, "\\'");
  if (place.quoting == double_quotes)
    return (ends_open(before, '$') ? R"("")" : "") + with_backslashes(value, "\\\"$`");
  // Single quotes would be text if double quotes stood around the whole `${...}`.
  if (place.role == ShellHole::Role::operand) return '"' + value + '"';
  const bool could_be_syntax = is_reserved_word(value) || ends_open(before, '$') ||
                               (is_digits(value) ? has_any(pattern_.substr(end_of(place), 1), "<>")
                                                 : uses_[hole].needs_quotes);
  return could_be_syntax ? "'" + within_single_quotes(value) + "'" : shell_quote(value);
}

std::string ShellTemplate::fill(std::span<const std::string> values) const {
  std::string line;
  std::size_t copied = 0;
  for (std::size_t i = 0; i < outline_.holes.size(); ++i) {
    const ShellHole& hole = outline_.holes[i];
    const std::string& value = values[hole.name];
    check(i, value);
    line.append(pattern_, copied, hole.offset - copied);
    std::string spelling = spell(i, value, line);
    for (int level = 0; level < hole.backticks; ++level)
      spelling = with_backslashes(spelling, "\\`");
    line += spelling;
    copied = end_of(hole);
  }
  line.append(pattern_, copied);
  const bool has_here_document = std::ranges::any_of(outline_.holes, [](const ShellHole& hole) {
    return hole.quoting == ShellHole::Quoting::here_document;
  });
  if (has_here_document && scan_shell(line).size() != outline_.token_lists.back().size())
    throw bad_input("a value would end the here-document of {}.\nChoose another delimiter.",
                    quote(pattern_));
  return line;
}

}  // namespace gridcube
