#include "cli/shell.hpp"

namespace gridcube::test {

// Files as released versions wrote them. They are never made again: a new format version gets a new
// folder, and these must still open.
class Stored : public Shell {
 protected:
  void SetUp() override {
    std::filesystem::copy(SOURCE_DIR "/tests/stored/1", folder.path(),
                          std::filesystem::copy_options::recursive);
  }
};

TEST_F(Stored, ResultsExportAndReport) {
  EXPECT_EQ(sh("gridcube export balance.h5 --table tasks | cut -d, -f3-8").out,
            "clock,id,submit_s,start_s,finish_s,pe\nvirtual,0,0,0,8,0\nvirtual,1,0,8,10,0\nvirtual,"
            "2,1,10,16,0\nvirtual,3,2,2,4,1\n");
  const auto run = sh("gridcube export schedule.h5 --format json").json().at(0);
  EXPECT_EQ(std::tuple(run["policy"], run["accepted"], run["rejected"]), std::tuple("easy", 4, 1));
  EXPECT_EQ(sh("gridcube report . --out page.html").status, 0);
  EXPECT_THAT(folder.read("page.html"), AllOf(HasSubstr("Load per PE"), HasSubstr("Time slots")));
}

TEST_F(Stored, AResultOfTheSecondVersionKeepsItsKindAndBaseline) {
  std::filesystem::copy(SOURCE_DIR "/tests/stored/2/pi.h5", folder.path() / "pi.h5");
  const auto run = sh("gridcube export pi.h5 --format json").json().at(0);
  EXPECT_EQ(std::tuple(run["kind"], run["nodes"], run["baseline_processes"]),
            std::tuple("bench", 2, 1));
  EXPECT_EQ(run["speedup"], run["baseline_s"].get<double>() / run["time_s"].get<double>());
  EXPECT_EQ(sh("gridcube report pi.h5 --out page.html").status, 0);
}

TEST_F(Stored, ARecordingOfEachVersionReplays) {
  std::filesystem::copy(SOURCE_DIR "/tests/stored/2/recording.h5", folder.path() / "second.h5");
  std::filesystem::copy(SOURCE_DIR "/tests/stored/3/recording.h5", folder.path() / "third.h5");
  for (const std::string file : {"recording.h5", "second.h5", "third.h5"}) {
    const auto run = sh("gridcube replay --json " + file).json().at(0);
    EXPECT_EQ(run["point_to_point_messages"], 20) << file;
    EXPECT_EQ(run["point_to_point_bytes"], 2 * 100'072) << file;
  }
}

TEST_F(Stored, ACalendarKeepsItsBookingsAndTheirWindows) {
  EXPECT_EQ(sh("gridcube reserve list calendar.db --json").json().at(1)["start"],
            "2090-03-03T10:00:00+00:00");
  const auto left =
      sh("gridcube reserve cancel calendar.db 2 >&2; gridcube reserve list calendar.db --json")
          .json();
  ASSERT_EQ(left.size(), 1);
  EXPECT_EQ(std::tuple(left[0]["user"], left[0]["start"]),
            std::tuple("physics", "2090-03-03T09:00:00+00:00"));
}

TEST_F(Stored, AJournalGivesItsOutputAndResumes) {
  const Finished output = sh("gridcube output journal.db");
  EXPECT_EQ(output.out + output.err, "one\none\ntwo\n");
  const auto run =
      nlohmann::json::parse(sh("gridcube farm commands.txt --journal journal.db --json").out);
  EXPECT_EQ(std::tuple(run["resumed"], run["failed"]), std::tuple(2, 1));
}

TEST_F(Stored, AMachineGivesItsLinkAndSpeeds) {
  const auto run =
      sh("gridcube bench pi --size 1e3 --nodes 1 --clock virtual --machine machine.toml --json")
          .json()
          .at(0);
  EXPECT_EQ(run["latency_s"], 912e-9);
  EXPECT_EQ(run["speed_per_s"], 2.0719e+10);
}

TEST_F(Stored, AMachineOfTheSecondVersionGivesItsRulesAndSlowdowns) {
  const auto run = sh("gridcube bench alltoall --bytes 32KiB --nodes 2 --clock virtual --json "
                      "--machine " SOURCE_DIR "/tests/stored/2/machine.toml")
                       .json()
                       .at(0);
  EXPECT_EQ(std::tuple(run["processes"], run["algorithm"]), std::tuple(56, "linear"));
  // As measured, and fitted.
  EXPECT_NEAR(run["time_s"], 3.02e-3, 0.1e-3);
}

TEST_F(Stored, DamagedDatabasesAreRefused) {
  for (const std::string damage :
       {"truncate -s 5000 $file", "printf '%200s' | dd of=$file seek=4096 bs=1 conv=notrunc",
        "echo text > $file"}) {
    for (const char* use : {"file=c.db; cp calendar.db $file; {}; gridcube reserve list $file",
                            "file=j.db; cp journal.db $file; {}; gridcube output $file"}) {
      const Finished run = sh(fmt::format(fmt::runtime(use), damage));
      EXPECT_EQ(run.status, 2) << damage;
      EXPECT_THAT(run.err, HasSubstr(".db is damaged")) << damage;
    }
  }
}

}  // namespace gridcube::test
