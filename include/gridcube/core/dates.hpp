#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "gridcube/core/error.hpp"
#include "gridcube/core/time.hpp"

namespace gridcube {

// Since 1970 in UTC, in whole seconds.
Time date_now();

// True for text that is meant as a date and not as a number or a duration.
bool looks_like_date(std::string_view text);

// A spreadsheet keeps a date as its days since 1900, such as 47920.375, and saves it so once the
// cell has lost its format. Read as seconds, a day would shrink to one.
bool may_be_day_number(std::string_view text);
Error day_number_error(std::string_view text);

// Dates as people type them, as times since 1970 in UTC.
class TimeZone {
 public:
  // A name like `Europe/Berlin`. Empty is the user's own zone.
  explicit TimeZone(std::string_view name);

  // `2031-03-03T09:00`, `3 Mar 2031 9am`, `03.03.2031 09:00`, and with `now` also `tomorrow 14:00`
  // and `now+2h`. An offset or a zone's name may follow. What has two readings is refused.
  Time parse(std::string_view text, std::optional<Time> now) const;

  // `2031-03-03T09:00:00+01:00`.
  std::string iso(Time time) const;
  // `2031-03-03 09:00`, with seconds if it has any.
  std::string brief(Time time) const;
  const std::string& name() const { return name_; }

 private:
  struct Rules;

  std::string name_ = "UTC";
  // Null for UTC, which needs no database.
  std::shared_ptr<const Rules> rules_;
};

}  // namespace gridcube
