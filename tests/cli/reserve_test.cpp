#include <set>

#include "cli/shell.hpp"

namespace gridcube::test {

constexpr auto book_in_lab =
    "gridcube reserve book lab.db --json --earliest-start 2091-03-03T09:00 ";

TEST_F(Shell, CalendarShiftsRefusesAndShiftsBack) {
  ASSERT_EQ(sh("gridcube reserve init lab.db --nodes 4 --time-zone Asia/Tokyo").status, 0);
  EXPECT_EQ(sh("gridcube reserve init lab.db --nodes 9").status, 2);
  const std::string book = std::string(book_in_lab) + "--nodes 4 --duration 2h ";
  EXPECT_EQ(sh(book + "--deadline '2091-03-03 13:00' --user \"o'; DROP TABLE bookings\"")
                .json()
                .at(0)["start"],
            "2091-03-03T09:00:00+09:00");
  EXPECT_EQ(sh(book).json().at(0)["shifted"], Integers{1});

  const Finished refused = sh(book);
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, AllOf(HasSubstr("booking 2"), HasSubstr("2091-03-03T07:00")));
  EXPECT_THAT(
      sh("gridcube reserve query lab.db --nodes 1 --duration 0-1 --earliest-start '3 Mar 2091 9am'")
          .out,
      HasSubstr("2091-03-03 13:00 or any time"));
  EXPECT_THAT(sh("gridcube reserve list lab.db").out,
              AllOf(HasSubstr("---###"), HasSubstr("@@@"), HasSubstr("o'; DROP")));
  EXPECT_EQ(sh("gridcube reserve cancel lab.db 2 --json").json().at(0)["shifted"], Integers{1});
  EXPECT_EQ(sh("gridcube reserve cancel lab.db 2").status, 1);
  EXPECT_THAT(sh(book + "--latest-start 2091-03-01").err,
              HasSubstr("the window ends before it starts"));
  EXPECT_THAT(sh("echo junk > j.db; gridcube reserve list j.db").err,
              HasSubstr("is not a calendar"));
}

TEST_F(Shell, TwentyBookersAtOnceNeverOverbook) {
  const auto granted = sh(fmt::format("gridcube reserve init lab.db --nodes 4 >&2\n"
                                      "for i in $(seq 20); do {} --latest-start 2091-03-03T13:00 "
                                      "--nodes 2 --duration 1h & done | grep 'accepted.:true'",
                                      book_in_lab))
                           .json();
  EXPECT_EQ(granted.size(), 10);
  std::map<std::string, int> nodes_at;
  for (const auto& booking : sh("gridcube reserve list lab.db --json").json())
    nodes_at[booking["start"]] += booking["nodes"].get<int>();
  EXPECT_THAT(nodes_at, AllOf(testing::SizeIs(5), testing::Each(testing::Pair(testing::_, 4))));
}

TEST_F(Shell, KillingABookerAtAnyMomentLosesNoConfirmedBooking) {
  const auto confirmed =
      sh(fmt::format("gridcube reserve init lab.db --nodes 1 >&2; RANDOM=1\n"
                     "for i in $(seq 150); do timeout -s KILL 0.0$(printf %03d $((100 + RANDOM % "
                     "300))) {0} {1}; done; {0} {1}",
                     book_in_lab, "--latest-start 2092-01-01 --nodes 1 --duration 1h"))
          .json();
  std::set<nlohmann::json> ids;
  std::set<nlohmann::json> starts;
  for (const auto& booking : sh("gridcube reserve list lab.db --json").json()) {
    ids.insert(booking["id"]);
    EXPECT_TRUE(starts.insert(booking["start"]).second);
  }
  ASSERT_FALSE(confirmed.empty());
  for (const auto& booking : confirmed) EXPECT_TRUE(ids.contains(booking["id"])) << booking;
}

TEST_F(Shell, ADumpsScheduleExportsAsSwfDefinesIt) {
  const Finished run = sh(R"(printf '%s\n' 'JobID|UID|Submit|Elapsed|NNodes' \
      '9|0|1930000060|01:00|1' '9|500|1930000000|00:00:30.1|2' '0|0|1930000090|01:00|1' > dump.txt
    gridcube schedule --workload dump.txt --nodes 2 --out a.h5 >&2
    gridcube export a.h5 --format swf | grep -v '^;')");
  EXPECT_EQ(run.out,
            "1 0 0 30.1 2 -1 -1 2 30.1 -1 1 1 -1 -1 -1 -1 -1 -1\n"
            "2 60 0 60 1 -1 -1 1 60 -1 1 2 -1 -1 -1 -1 -1 -1\n"
            "3 90 0 60 1 -1 -1 1 60 -1 1 2 -1 -1 -1 -1 -1 -1\n")
      << run.err;
}

TEST_F(Shell, WhatATraceLosesIsNamedInCaptionsAndJson) {
  const std::string dump = " --workload " + shell_quote(case_file("faults/sacct-fixed-width.txt"));
  for (const std::string command :
       {"gridcube schedule --nodes 4", "gridcube balance --clock virtual"}) {
    EXPECT_THAT(sh(command + dump).out, HasSubstr("- job steps ignored: 1\n"));
    EXPECT_THAT(sh(command + dump + " --json").json().at(0)["input_notes"].get<std::string>(),
                HasSubstr("job steps ignored: 1"));
  }
  EXPECT_THAT(sh("gridcube schedule --nodes 4,1" + dump).out,
              HasSubstr("Jobs skipped in 1 of the 2 runs: 1 with more nodes than the machine."));
}

TEST_F(Shell, AScheduleExportsForEvalysAndReplaysFromItsSwf) {
  const auto first = sh("gridcube schedule --jobs 300 --out a.h5 --json").json().at(0);
  const auto again =
      sh("gridcube export a.h5 --format swf > a.swf; gridcube schedule --workload a.swf --json")
          .json()
          .at(0);
  EXPECT_NEAR(again["recorded_mean_wait_s"], first["mean_wait_s"], 1e-3);
  EXPECT_NEAR(again["mean_wait_s"], first["mean_wait_s"], 1e-3);
  EXPECT_THAT(sh("gridcube schedule --nodes 4 --requests " +
                 shell_quote(SOURCE_DIR "/examples/requests.csv") +
                 " --out b.h5 >&2; gridcube export b.h5 --format evalys")
                  .out,
              AllOf(HasSubstr("\n1,virtual-clock,0,4,10,1,10,10,20,10,20,2,0-3\n"),
                    HasSubstr("\n4,virtual-clock,3,1,10,0,,,,,,,\n")));
}

TEST_F(Shell, DatesThatASpreadsheetTurnedIntoDaysAreNotTakenForSeconds) {
  folder.write("r.csv", "earliest,latest,duration,nodes\n47920.375,47921,7200,1\n");
  EXPECT_THAT(sh("gridcube schedule --requests r.csv --nodes 1").err,
              HasSubstr("r.csv:2: `47920.375` could be seconds"));
  EXPECT_EQ(sh("sed -i s/375/375s/ r.csv; gridcube schedule --requests r.csv --nodes 1").status, 0);
}

}  // namespace gridcube::test
