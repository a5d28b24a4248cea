#include "core/shell_template.hpp"

#include <random>

#include "gridcube/core/text.hpp"
#include "support/support.hpp"

namespace gridcube::test {

std::string filled(std::string_view pattern, const std::string& value) {
  return ShellTemplate(pattern, {""}).fill({&value, 1});
}

// What bash prints for a script, which must make no file.
std::string printed_by_bash(const std::string& script) {
  const Scratch folder;
  folder.write("script", script);
  run_shell(fmt::format("cd {} && bash script", shell_quote(folder.path().string())),
            folder.path() / "log");
  EXPECT_THAT(folder.files(), ElementsAre("log", "script"));
  return folder.read("log");
}

Texts hostile_values() {
  const Texts pieces{"'",           "\"",          "\\",  "`",    "$",   "$(touch RAN)",
                     "`touch RAN`", "; touch RAN", " ",   "\n",   "*",   "{}",
                     "}",           "a[$(>RAN)]",  "a,b", "#",    "~",   "&",
                     "(",           ")",           "1",   "done", "é",   "!",
                     "-n",          "\\\n",        "%s",  "$x",   "a.b", "\t"};
  Texts values = pieces;
  values.emplace_back();
  std::mt19937 random(1);
  while (values.size() < 60) {
    std::string& value = values.emplace_back();
    for (auto count = 2 + random() % 4; count > 0; --count)
      value += pieces[random() % pieces.size()];
  }
  return values;
}

// Each pattern must print <VALUE>. Gives how many values were refused.
int expect_text_or_refusal(const std::string& pattern) {
  std::string script = "show() { printf '<%s>' \"$@\"; }\n";
  std::string expected;
  int refused = 0;
  for (const std::string& value : hostile_values()) {
    try {
      script += filled(pattern, value) + "\n";
      expected += "<" + value + ">";
    } catch (const Error& error) {
      EXPECT_EQ(error.fault(), Fault::bad_input);
      ++refused;
    }
  }
  EXPECT_EQ(printed_by_bash(script), expected) << pattern;
  return refused;
}

TEST(ShellTemplate, AnyValueStaysOneWordOfText) {
  for (const char* pattern : {"show {}",
                              "show '{}'",
                              "show \"{}\"",
                              "show $'{}'",
                              "show {}>&1",
                              "show $none{}",
                              "show \"$none{}\"",
                              "echo -n \"$(show {})\"",
                              "echo -n \"$(show \"{}\")\"",
                              "echo -n \"`show {}`\"",
                              "echo -n \"`show \"{}\"`\"",
                              "x=`show '{}'`; echo -n \"$x\"",
                              R"(x=`y=\`show {}\`; echo -n "$y"`; echo -n "$x")",
                              "cat <(show {})",
                              "for item in x; do show {}; done",
                              "for x in {}; do show \"$x\"; done",
                              "x={}; [[ {} == \"$x\" && $x == {} && $x =~ ^{}$ ]] && show {}",
                              "echo -n \"$(case {} in {}) show {};; esac)\"",
                              "a=({} b); show \"${a[0]}\"",
                              "a=({x,{}}); show \"${a[@]:1}\"",
                              "sh -c 'printf \"<%s>\" \"$1\"' sh {}",
                              "x={} sh -c 'printf \"<%s>\" \"$x\"'",
                              "eval \"$(echo :)\"; show {} # it's {}",
                              "export x={}; show \"$x\""})
    EXPECT_EQ(expect_text_or_refusal(pattern), 0) << pattern;
}

TEST(ShellTemplate, InCodeOnlyHarmlessValuesPass) {
  for (const char* pattern :
       {"sh -c 'printf \"<%s>\" {}'", "env A=1 /bin/bash -o pipefail -ec \"printf '<%s>' {}\"",
        "$BASH -c 'printf \"<%s>\" {}'", "eval show {}", "x={}; y=$x; eval \"show $y\"",
        "echo 'printf \"<%s>\"' {} | cat | sh", "sh <<< 'printf \"<%s>\" {}'", ". <(echo show {})",
        "awk -v a=1 'BEGIN { printf \"<%s>\", \"{}\" }'", "perl -we 'print \"<{}>\"'",
        "echo -n x | sed 's/x/<{}>/'", "printf '<{}>'", "show \"${none:-{}}\"", "show ${none:-{}}",
        "x=a; show \"${x/a/{}}\"", "show \"$(cat <<E\n{}\nE\n)\"", "(trap 'show {}' EXIT)"}) {
    const int refused = expect_text_or_refusal(pattern);
    EXPECT_GT(refused, 0) << pattern;
    EXPECT_LT(refused, std::ssize(hostile_values())) << pattern;
  }
  for (const char* pattern :
       {"ssh host ls {}", "python3.12 -c 'print(\"{}\")'", "sbatch -N 1 --wrap='a {}'",
        "srun Rscript -e 'f({})'", "ls | xargs -n1 sh -c 'a {}'", "read {}", "declare -a a={}"})
    EXPECT_THAT(error_of([&] { filled(pattern, "a; b"); }), HasSubstr("as code")) << pattern;
  for (const char* pattern : {"python3 fit.py -c {}", "bash run.sh {}", "awk '{print}' {}",
                              "sed -e p {}", "awk -f p.awk {}", "$CC -c {}", "cat {} | sh"})
    EXPECT_EQ(error_of([&] { filled(pattern, "a; b"); }), "no error") << pattern;
  EXPECT_THAT(error_of([] { filled("cat <<E\n{}\nls\nE", "E"); }), HasSubstr("would end"));
}

TEST(ShellTemplate, ArithmeticTakesDecimalIntegers) {
  for (const char* pattern :
       {"echo $(({}*2))", "echo \"$[{}+{}]\"", "((x={}*2)); echo $x", "let x={}*2; echo $x",
        "declare -i x={}+10; echo $x", "[[ {} -eq 10 ]] && echo 20", "a[{}]=20; echo ${a[10]}",
        "a[10]=20; echo ${a[{}]}", "a=([{}]=20); echo ${a[10]}", "x=012345678920; echo ${x:{}}",
        "echo $((10#{}*2))", "for ((i={}; i<11; ++i)); do echo $((2*i)); done"}) {
    EXPECT_EQ(printed_by_bash(filled(pattern, "010")), "20\n") << pattern;
    for (const char* value : {"a[$(touch RAN)]", "1+1", "", "x", "99999999999999999999"})
      EXPECT_THAT(error_of([&] { filled(pattern, value); }), HasSubstr("cannot fill")) << pattern;
  }
  EXPECT_EQ(printed_by_bash(filled("x=1; echo $((x-{}))", "-5")), "6\n");
  EXPECT_EQ(filled("echo $(($(wc -l < {}) + 1))", "a b"), "echo $(($(wc -l < 'a b') + 1))");
  EXPECT_THAT(error_of([] { filled("x={}; echo $((x))", "a[$(b)]"); }), HasSubstr("subscript"));
  EXPECT_THAT(error_of([] { filled("sh -c 'echo $(({}))'", "010"); }), HasSubstr("octal"));
}

TEST(ShellTemplate, FillsNamedHolesOnceAndReadably) {
  const ShellTemplate line(R"(./app -n {n} "{b}" ${n} '${n}' \{n} {other} {1..{n}})",
                           {"n", "b", "c"});
  EXPECT_TRUE(line.has("b"));
  EXPECT_FALSE(line.has("c"));
  EXPECT_EQ(line.fill(Texts{"4", "{n}", ""}),
            R"(./app -n 4 "{n}" ${n} '${n}' \{n} {other} {1..4})");
}

}  // namespace gridcube::test
