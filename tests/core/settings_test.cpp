#include "gridcube/core/settings.hpp"

#include "core/toml_file.hpp"
#include "gridcube/core/quantity.hpp"
#include "support/support.hpp"

namespace gridcube::test {

constexpr Parameter period{"period", "balance.period", "1s", ""};
constexpr Parameter speed{"speed", "grid.speed", "", "", Parameter::Form::vector};
constexpr std::array both{&speed, &period};

TEST(Settings, SweepsListsAndRangesButNotBrackets) {
  Texts points;
  for (const Settings& point :
       Settings{}.set(speed, "uniform(1, 2), [3,4]").set(period, "5..6").sweep(both)) {
    points.push_back(point.text(speed) + " " + point.text(period));
  }
  EXPECT_THAT(points, ElementsAre("uniform(1, 2) 5", "uniform(1, 2) 6", "[3,4] 5", "[3,4] 6"));
}

TEST(Settings, RefusesAnEndlessSweep) {
  EXPECT_THAT(error_of([] { Settings{}.set(period, "1..1e15").sweep(both); }),
              HasSubstr("more than"));
}

TEST(TomlFile, NamesTheLineOfABadValue) {
  const Scratch scratch;
  const Settings settings =
      TomlFile(scratch.write("s.toml", "[balance]\nperiod = 'soon'")).settings(both, {});
  EXPECT_THAT(error_of([&] { settings.get(period, parse_duration); }),
              HasSubstr("s.toml:2: balance.period: `soon`"));
}

TEST(TomlFile, SuggestsTheNearestKey) {
  const Scratch scratch;
  const TomlFile file(scratch.write("s.toml", "[balance]\n\nperoid = 1"));
  EXPECT_THAT(error_of([&] { file.settings(both, {}); }),
              AllOf(HasSubstr("s.toml:3"), HasSubstr("mean `balance.period`")));
}

}  // namespace gridcube::test
