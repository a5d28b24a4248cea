// How lists and templates become commands.
#include "farm/farm_fixture.hpp"

namespace gridcube::test {

class FarmTemplate : public Farm {
 protected:
  Finished run(const std::string& pattern, const std::string& values) const {
    return sh(fmt::format("gridcube farm --template {} {} >&2 && gridcube output farm.db",
                          shell_quote(pattern), values));
  }
};

TEST_F(FarmTemplate, AValueIsTextWhereverItsHoleStands) {
  EXPECT_EQ(run("echo \"$(basename {})\"", "--inputs " + fault_case("values")).out,
            "run one.csv\nb.csv\n");
  EXPECT_EQ(run("for item in x y; do echo {}; done", "--range 7..7").out, "7\n7\n");
  EXPECT_EQ(run("echo $(({}*2))", "--range 20..21").out, "40\n42\n");
  EXPECT_EQ(run("echo {} $(({}*2))", "--range 008..010").out, "008 16\n009 18\n010 20\n");
  EXPECT_EQ(run("echo {}", "--range 0..10").out, sh("seq 0 10").out);
}

TEST_F(FarmTemplate, AValueThatWouldBeCodeIsRefusedBeforeAnythingRuns) {
  folder.write("values", "harmless\na; touch RAN\n");
  const Finished refused = run("touch began; sh -c 'echo {}'", "--inputs values");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, AllOf(HasSubstr("values:2"), HasSubstr("sh would read it as code")));
  EXPECT_THAT(folder.files(), ElementsAre("values"));
}

TEST_F(FarmTemplate, GnuParallelsHolesAreFilledOrRefused) {
  folder.write("values", "my data/run one.tar.gz\nb\n/c.d/e\n/f.g\n");
  EXPECT_EQ(run("printf '%s|' {#} {.} {/} {//} {/.}; echo", "--inputs values").out,
            "1|my data/run one.tar|run one.tar.gz|my data|run one.tar|\n2|b|b|.|b|\n"
            "3|/c.d/e|e|/c.d|e|\n4|/f|f.g|/|f|\n");
  for (const char* pattern : {"echo {} {%}", "echo {} '{1}'", "echo {} {2}", "echo {} {= s/a// =}",
                              "echo {} ::: a b", "echo {} $PARALLEL_SEQ"}) {
    const Finished refused = run(pattern, "--inputs values");
    EXPECT_EQ(refused.status, 2) << pattern;
    EXPECT_THAT(refused.err, testing::ContainsRegex("GNU parallel|another launcher")) << pattern;
  }
  EXPECT_EQ(run("echo {} | grep -E '1{2}'", "--range 11..11").out, "11\n");
}

TEST_F(FarmTemplate, TwoTemplatesInOneFolderDoNotMix) {
  EXPECT_EQ(run("echo a{} | tee -a ran", "--range 1..3").out, "a1\na2\na3\n");
  EXPECT_EQ(run("echo b{}", "--range 1..2").out, "b1\nb2\n");
  EXPECT_EQ(run("echo a{} | tee -a ran", "--range 2..3").out, "a2\na3\n");
  EXPECT_EQ(folder.read("ran"), "a1\na2\na3\n");
}

TEST_F(Farm, OutputIsOnlyThePresentLists) {
  folder.write("list", "echo one\necho tow; false\necho gone");
  EXPECT_EQ(sh("gridcube farm list").status, 1);
  folder.write("list", "echo two\necho one");
  EXPECT_EQ(farm_counts(sh("gridcube farm list --json")), std::tuple(1, 0, 1));
  EXPECT_EQ(sh("gridcube output list.db; gridcube output list.db --failed").out, "two\none\n");
}

TEST_F(Farm, OtherLaunchersListsRunAsMeantOrAreRefused) {
  const Finished barrier = sh(farm_on(2, fault_case("disbatch-barrier")));
  EXPECT_EQ(barrier.status, 2);
  EXPECT_THAT(barrier.err, HasSubstr("barrier.txt:2: `#DISBATCH BARRIER` is a directive"));
  EXPECT_THAT(folder.files(), testing::IsEmpty());

  EXPECT_EQ(sh(farm_on(2, fault_case("launcher-variables"))).status, 0);
  EXPECT_EQ(folder.read("result-1") + folder.read("result-2"), "first\nsecond\n");

  folder.write("list", "true\necho ${DISBATCH_STREAM_INDEX}");
  EXPECT_THAT(sh("gridcube farm list").err, HasSubstr("list:2: $DISBATCH_STREAM_INDEX is another"));
}

}  // namespace gridcube::test
