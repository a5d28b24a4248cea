#include "core/shell_syntax.hpp"

#include "support/support.hpp"

namespace gridcube::test {

// Words as <text>, with a $ if they expand; controls as they are; redirections in brackets.
std::string sketch_of_tokens(std::string_view line) {
  std::string sketch;
  for (const ShellToken& token : scan_shell(line)) {
    EXPECT_EQ(line.substr(token.offset, token.raw.size()), token.raw);
    if (token.kind == ShellToken::Kind::word)
      sketch += fmt::format("<{}>{}", token.text, token.expands ? "$" : "");
    if (token.kind == ShellToken::Kind::control) sketch += token.raw;
    if (token.kind == ShellToken::Kind::redirection) sketch += "[" + token.raw + "]";
  }
  return sketch;
}

TEST(ShellSyntax, TellsWordsFromOperators) {
  for (const auto& [line, sketch] : std::vector<std::pair<std::string, std::string>>{
           {"a|b|&c&&d||e;f&\n(g)", "<a>|<b>|&<c>&&<d>||<e>;<f>&\n(<g>)"},
           {"a 2>&1 >f 2>>g &>h <i <<<j 2 >&-",
            "<a>[2>&1][>]<f>[2>>]<g>[&>]<h>[<]<i>[<<<]<j><2>[>&-]"},
           {R"(a'|' "b\"\c" \; $'\t\x41\101' '' a#b # c; d)", "<a|><b\"\\c><;><\tAA><><a#b>"},
           {"$x \"$(a | b)\" `c;d` *.c {1..3} ~/a <(e) '$x' a[1] [ {} ]",
            "<$x>$<$(a | b)>$<`c;d`>$<*.c>$<{1..3}>$<~/a>$<<(e)>$<$x><a[1]>$<[><{}><]>"},
           {"[[ a < b && c ]] && ((1<2))", "<[[><a><<><b><&&><c><]]>&&<((1<2))>$"},
           {"a $(case b in c) d;; esac) ${e:-'}'} | f",
            "<a><$(case b in c) d;; esac)>$<${e:-'}'}>$|<f>"},
           {"a=(1 2) b <<E\nit's\nE\nc \\\n d", "<a=(1 2)>$<b>[<<]<E>\n<c><d>"},
           {"((a); b)", "((<a>);<b>)"}})
    EXPECT_EQ(sketch_of_tokens(line), sketch) << line;
}

TEST(ShellSyntax, RefusesWhatIsNeverClosed) {
  for (const char* line : {"a 'b", "a \"b", "a \"b\\", "a `b", "a $(b", "a ${b", "a $((1", "$'\\"})
    EXPECT_THAT(error_of([&] { scan_shell(line); }), HasSubstr("never closed")) << line;
  std::string deep;
  while (deep.size() < 100'000) deep += "${a:-\"$(";
  EXPECT_THAT(error_of([&] { scan_shell(deep); }), HasSubstr("nested more than"));
}

}  // namespace gridcube::test
