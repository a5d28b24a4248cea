#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gridcube {

struct ShellToken {
  // A control operator is one of | |& && || ; ;; ;& ;;& & ( ) and newline. A redirection includes
  // its descriptors, as in `2>&1`; the file that it names is the next word. `((...))` is one word,
  // and all between `[[` and `]]` is words.
  enum class Kind { word, control, redirection };

  bool is(std::string_view spelling) const { return raw == spelling; }
  bool is_assignment() const;

  Kind kind = Kind::word;
  std::size_t offset = 0;
  std::string raw;
  // Without its quotes. Expansions stay as they are written.
  std::string text;
  // It holds `$`, backticks, a glob, braces or `~`, so that `text` is not what a program gets.
  bool expands = false;
  // The holes of an outline that lie within it, at any depth.
  std::size_t first_hole = 0;
  std::size_t end_hole = 0;
};

// The top-level tokens of a line of bash, without comments and the bodies of here-documents. Throws
// if a quote or a bracket is not closed.
std::vector<ShellToken> scan_shell(std::string_view line);

// A word like `if` or `done`.
bool is_reserved_word(std::string_view word);

// Where a `{name}` stands.
struct ShellHole {
  enum class Quoting { none, single_quotes, double_quotes, ansi_c, here_document };
  // What bash makes of the text there. An operand is the rest of a `${name...}`.
  enum class Role { text, operand, name, arithmetic, subscript };

  std::size_t offset = 0;
  // Its position among the names.
  std::size_t name = 0;
  Quoting quoting = Quoting::none;
  Role role = Role::text;
  int backticks = 0;
};

struct ShellOutline {
  // Of every substitution, and last the line's own.
  std::vector<std::vector<ShellToken>> token_lists;
  // In order.
  std::vector<ShellHole> holes;
  // Some arithmetic takes in a variable or a command's output.
  bool computes_with_text = false;
};

ShellOutline outline_shell(std::string_view line, std::span<const std::string> hole_names);

}  // namespace gridcube
