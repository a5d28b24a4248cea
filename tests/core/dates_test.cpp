#include "gridcube/core/dates.hpp"

#include "support/support.hpp"

namespace gridcube::test {

TEST(Dates, EverySpellingOfOneInstantAgrees) {
  const TimeZone berlin("Europe/Berlin");
  // date -ud '2031-03-13 08:00' +%s
  const Time instant = std::chrono::seconds{1931155200};
  for (const char* text :
       {"2031-03-13T09:00", "2031-03-13 09:00:00", "2031/3/13 9:00", "13.03.2031 09:00",
        "13 Mar 2031 9am", "March 13, 2031 9:00 AM", "13/03/2031 09:00", "3/13/2031 9:00",
        "2031-03-13T08:00Z", "2031-03-13T03:00:00-05:00", "2031-03-13 17:00 Asia/Tokyo",
        "2031-03-13 08:00 UTC", "tomorrow 9:00", "now + 1d"}) {
    EXPECT_EQ(error_of([&] {
                EXPECT_EQ(berlin.parse(text, instant - std::chrono::hours{24}), instant) << text;
              }),
              "no error");
  }
  EXPECT_EQ(berlin.iso(instant), "2031-03-13T09:00:00+01:00");
  EXPECT_EQ(berlin.brief(berlin.parse("2031-07-01", std::nullopt)), "2031-07-01 00:00");
  // Past the last change that a zone's file lists.
  EXPECT_EQ(berlin.iso(berlin.parse("2060-07-01 12:00", std::nullopt)),
            "2060-07-01T12:00:00+02:00");
}

TEST(Dates, WhatHasTwoReadingsOrNoneIsRefused) {
  const auto error = [](const char* text) {
    return error_of([&] { TimeZone("Europe/Berlin").parse(text, Time{}); });
  };
  EXPECT_THAT(error("01/02/2031"), HasSubstr("its day or its month first"));
  EXPECT_THAT(error("2031-10-26 02:30"), HasSubstr("comes twice"));
  EXPECT_THAT(error("2031-03-30 02:30"), HasSubstr("does not exist"));
  for (const char* text : {"", "soon", "2031-02-30", "2031-03-03T25:00", "31-03-03", "2500-01-01"})
    EXPECT_THAT(error(text), HasSubstr("is not a date")) << text;
}

}  // namespace gridcube::test
