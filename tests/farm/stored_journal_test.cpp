// Journals as released versions wrote them.
#include "farm/farm_fixture.hpp"

namespace gridcube::test {

TEST_F(Farm, ATemplatesJournalOfFormat1Resumes) {
  sh("cp -r " + shell_quote(SOURCE_DIR "/tests/stored/1") + "/{template.db*,values.txt} .");
  const std::string output = "a b a b a b\nit's it's it's\n7 7 7\na b a b a b\n";
  // Format 1 holds two templates' commands, and does not know which came last.
  EXPECT_EQ(sh("gridcube output template.db | LC_ALL=C sort").out,
            "1\n2\n7 7 7\na b a b a b\na b a b a b\nit's it's it's\n");
  const std::string farm = "gridcube farm --json --journal template.db --template ";
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(farm_counts(sh(farm + shell_quote("echo {} \"{}\" '{}'") + " --inputs values.txt")),
              std::tuple(0, 0, 4));
    EXPECT_EQ(sh("gridcube output template.db").out, output);
    EXPECT_EQ(farm_counts(sh(farm + "'echo {}' --range 1..3")),
              std::tuple(1 - round, 0, 2 + round));
    EXPECT_EQ(sh("gridcube output template.db").out, "1\n2\n3\n");
  }
}

// Its rank has died twice under line 3, and the second time is still only in the rank's log.
TEST_F(Farm, AJournalOfFormat2ResumesFromItsLog) {
  sh("cp -r " + shell_quote(SOURCE_DIR "/tests/stored/2") + "/{journal.db*,commands.txt} .");
  EXPECT_EQ(sh("gridcube output journal.db").out, "one\ntwo\n");
  const Finished run = sh("gridcube farm commands.txt --journal journal.db --json");
  EXPECT_EQ(farm_counts(run), std::tuple(0, 1, 2));
  EXPECT_THAT(run.err, HasSubstr("3, killed its rank 2 times"));
}

}  // namespace gridcube::test
