#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "gridcube/reserve/manager.hpp"

namespace gridcube::reserve {

// One job of a stored booking. Times count from 1970 in UTC.
struct Entry {
  std::int64_t id = 0;
  std::int32_t job = 0;
  std::string user;
  Booking booking;
};

struct Receipt {
  // Empty if the request was refused, which changes nothing.
  std::vector<Entry> granted;
  std::vector<Entry> shifted;
  std::vector<Entry> in_the_way;
  std::optional<Time> nearest_start;
};

// A calendar in an SQLite file, which any number of processes may use at once. Each change is one
// transaction, and is on disk before its call returns.
class SharedCalendar {
 public:
  struct Setup {
    std::int32_t nodes = 1;
    Placement placement = Placement::earliest;
    // Of times that are typed or shown without one. Empty means each user's own.
    std::string time_zone;
  };

  static void create(const std::filesystem::path& file, const Setup& setup);
  explicit SharedCalendar(const std::filesystem::path& file);
  ~SharedCalendar();

  const Setup& setup() const { return setup_; }

  Receipt book(const Request& request, const std::string& user, Time now);
  // What `book` would answer.
  Receipt rehearse(const Request& request, Time now) const;
  std::vector<Window> options(const Request& request, Time now, std::size_t most) const;
  // Gives the bookings that shifted back. One that is running ends now.
  std::vector<Entry> cancel(std::int64_t id, Time now);
  // Those that end after `since`, by start.
  std::vector<Entry> entries(Time since) const;

 private:
  struct Store;

  std::unique_ptr<Store> store_;
  Setup setup_;
};

}  // namespace gridcube::reserve
