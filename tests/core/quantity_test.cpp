#include "gridcube/core/quantity.hpp"

#include "support/support.hpp"

namespace gridcube::test {

using namespace std::chrono_literals;

TEST(Quantity, ReadsTimesWithUnits) {
  EXPECT_EQ(parse_duration("50us"), 50us);
  EXPECT_EQ(parse_duration(" 1.5 H "), 90min);
  EXPECT_EQ(parse_duration("2.138386"), 2138386us);
  EXPECT_EQ(parse_duration("1d"), 24h);
}

TEST(Quantity, ReadsSlurmsDurationsAndSums) {
  EXPECT_EQ(parse_duration("1-12:00:00"), 36h);
  EXPECT_EQ(parse_duration("2-6"), 54h);
  EXPECT_EQ(parse_duration("01:30:05"), 90min + 5s);
  EXPECT_EQ(parse_duration("2h 30min"), 150min);
  EXPECT_THAT(error_of([] { parse_duration("2:30"); }), HasSubstr("could be hours and minutes"));
  for (const char* text : {"1h30", "1 000", "1:2:3:4", "2031-03-03"})
    EXPECT_THROW(parse_duration(text), Error) << text;
}

TEST(Quantity, TellsBitsFromBytesAndPowersOfTwoFromTen) {
  EXPECT_EQ(parse_bytes("1KiB"), 1024);
  EXPECT_EQ(parse_bytes("2 MB"), 2e6);
  EXPECT_EQ(parse_bandwidth("10Gbit/s"), 1.25e9);
  EXPECT_EQ(parse_bandwidth("10Gbps"), 1.25e9);
  EXPECT_EQ(parse_bandwidth("10GBps"), 1e10);
  EXPECT_EQ(parse_speed("5.25E9f"), 5.25e9);
}

TEST(Quantity, ReadsCountsInEveryForm) {
  EXPECT_EQ(parse_whole("1e8", 0, INT64_MAX), 100'000'000);
  EXPECT_EQ(parse_whole("2^22", 0, INT64_MAX), 4'194'304);
  EXPECT_EQ(parse_whole("9007199254740993", 0, INT64_MAX), 9007199254740993);
}

TEST(Quantity, RefusesWhatIsNotAQuantity) {
  for (const char* text : {"", "nan", "inf", "-1", "1e999", "5 parsecs", "1,5", "1e30"}) {
    EXPECT_THROW(parse_duration(text), Error) << text;
    EXPECT_THROW(parse_whole(text, 0, 100), Error) << text;
  }
  EXPECT_THROW(parse_whole("1.5", 0, 100), Error);
  EXPECT_THROW(parse_bandwidth("0"), Error);
}

TEST(DurationSum, HoldsMoreThanSixtyFourBits) {
  DurationSum sum;
  for (int i = 0; i < 10; ++i) sum += from_seconds(2e9);
  EXPECT_EQ(sum.seconds(), 2e10);
}

}  // namespace gridcube::test
