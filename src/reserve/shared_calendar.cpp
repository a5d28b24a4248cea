#include "gridcube/reserve/shared_calendar.hpp"

#include <set>
#include <span>

#include "core/database.hpp"
#include "gridcube/core/text.hpp"
#include "gridcube/results/pending_file.hpp"

namespace gridcube::reserve {
namespace {

constexpr DatabaseFormat calendar_format{"calendar", 0x47434341, 1};

constexpr auto calendar_schema = R"(
  CREATE TABLE setup (nodes INTEGER NOT NULL, placement TEXT NOT NULL, time_zone TEXT NOT NULL);
  CREATE TABLE bookings (
    id INTEGER NOT NULL, job INTEGER NOT NULL, user TEXT NOT NULL, nodes INTEGER NOT NULL,
    earliest_ns INTEGER NOT NULL, latest_ns INTEGER NOT NULL, start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL, cancelled_ns INTEGER, PRIMARY KEY (id, job));
  CREATE INDEX live ON bookings (end_ns) WHERE cancelled_ns IS NULL;
)";

// The bookings that still matter, in a manager whose ids are their positions.
struct Loaded {
  std::vector<Entry> entries;
  Manager manager;

  Loaded(const SharedCalendar& calendar, Time now)
      : entries(calendar.entries(now)),
        manager(calendar.setup().nodes, {calendar.setup().placement}) {
    for (Entry& entry : entries) {
      entry.booking.started = entry.booking.start <= now;
      if (!manager.calendar().fits(entry.booking.start, entry.booking.duration,
                                   entry.booking.nodes))
        throw bad_input(
            "the calendar is damaged: booking {} has nodes that others hold.\nRestore it from a "
            "copy.",
            entry.id);
      manager.restore(entry.booking);
    }
  }

  std::vector<Entry> current(std::span<const BookingId> ids) const {
    std::vector<Entry> found;
    for (const BookingId id : ids) found.emplace_back(entries[id]).booking = manager.booking(id);
    return found;
  }

  Receipt book(const Request& request, Time now) {
    const Answer answer = manager.book(request, now);
    Receipt receipt{.shifted = current(answer.shifted)};
    for (const BookingId id : answer.granted) {
      receipt.granted.push_back({.job = static_cast<std::int32_t>(receipt.granted.size()),
                                 .booking = manager.booking(id)});
    }
    if (!answer.granted.empty()) return receipt;
    const Refusal refusal = manager.explain(request, now);
    return {.in_the_way = current(refusal.in_the_way), .nearest_start = refusal.nearest_start};
  }
};

}  // namespace

struct SharedCalendar::Store : Database {
  using Database::Database;

  void move(const std::vector<Entry>& entries) {
    for (const Entry& entry : entries) {
      run("UPDATE bookings SET start_ns = ?, end_ns = ? WHERE id = ? AND job = ?",
          entry.booking.start.count(), entry.booking.interval().end.count(), entry.id, entry.job);
    }
  }
};

void SharedCalendar::create(const std::filesystem::path& file, const Setup& setup) {
  if (std::filesystem::exists(file))
    throw bad_input("{} exists, and may hold bookings.\nChoose another name, or remove it.",
                    file.string());
  PendingFile pending(file, false);
  {
    Database database(pending.draft(), calendar_format, calendar_schema);
    database.guarded([&] {
      database.run("INSERT INTO setup VALUES (?, ?, ?)", setup.nodes,
                   name_of(setup.placement, placement_names), setup.time_zone);
    });
  }
  pending.publish();
}

SharedCalendar::SharedCalendar(const std::filesystem::path& file)
    : store_(std::make_unique<Store>(file, calendar_format)) {
  store_->guarded([&] {
    SQLite::Statement row = store_->query("SELECT nodes, placement, time_zone FROM setup");
    row.executeStep();
    const std::int64_t nodes = row.getColumn(0).getInt64();
    if (nodes < 1 || nodes > limits::nodes ||
        std::ranges::count(placement_names, row.getColumn(1).getString()) == 0)
      throw store_->damaged("its setup is impossible");
    setup_ = {row.getColumn(0).getInt(),
              one_of<Placement>(placement_names)(row.getColumn(1).getString()),
              row.getColumn(2).getString()};
  });
}

SharedCalendar::~SharedCalendar() = default;

std::vector<Entry> SharedCalendar::entries(Time since) const {
  return store_->guarded([&] {
    SQLite::Statement row = store_->query(
        "SELECT id, job, user, nodes, earliest_ns, latest_ns, start_ns, end_ns FROM bookings "
        "WHERE cancelled_ns IS NULL AND end_ns > ? ORDER BY start_ns, id, job",
        since.count());
    const auto time = [&](int column) { return Time{row.getColumn(column).getInt64()}; };
    std::vector<Entry> all;
    while (row.executeStep()) {
      const std::array times{Time{}, time(4), time(6), time(5), end_of_time};
      const std::int64_t nodes = row.getColumn(3).getInt64();
      if (!std::ranges::is_sorted(times) || time(7) <= time(6) || time(7) - time(6) > end_of_time ||
          nodes < 1 || nodes > setup_.nodes)
        throw store_->damaged(fmt::format("booking {} is impossible", row.getColumn(0).getInt64()));
      all.push_back({row.getColumn(0).getInt64(),
                     row.getColumn(1).getInt(),
                     row.getColumn(2).getString(),
                     {{time(4), time(5)}, time(7) - time(6), row.getColumn(3).getInt(), time(6)}});
    }
    return all;
  });
}

Receipt SharedCalendar::rehearse(const Request& request, Time now) const {
  return Loaded(*this, now).book(request, now);
}

std::vector<Window> SharedCalendar::options(const Request& request, Time now,
                                            std::size_t most) const {
  return Loaded(*this, now).manager.options(request, now, most);
}

Receipt SharedCalendar::book(const Request& request, const std::string& user, Time now) {
  return store_->transaction([&] {
    Receipt receipt = rehearse(request, now);
    const std::int64_t id = store_->number("SELECT coalesce(max(id), 0) + 1 FROM bookings");
    store_->move(receipt.shifted);
    for (Entry& entry : receipt.granted) {
      entry.id = id;
      entry.user = user;
      const Booking& job = entry.booking;
      store_->run("INSERT INTO bookings VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)", id, entry.job, user,
                  job.nodes, job.window.earliest.count(), job.window.latest.count(),
                  job.start.count(), job.interval().end.count());
    }
    return receipt;
  });
}

std::vector<Entry> SharedCalendar::cancel(std::int64_t id, Time now) {
  return store_->transaction([&] {
    std::vector<Interval> freed;
    for (const Entry& entry : entries(now)) {
      if (entry.id == id) freed.push_back(entry.booking.interval());
    }
    if (freed.empty())
      throw run_failed(
          "there is no booking {} that is still to end.\n`gridcube reserve list` shows them.", id);
    store_->run("UPDATE bookings SET cancelled_ns = ? WHERE id = ? AND end_ns > ?", now.count(), id,
                now.count());

    Loaded loaded(*this, now);
    std::set<BookingId> ids;
    for (const Interval interval : freed) {
      for (const BookingId moved : loaded.manager.shift_back(interval, now)) ids.insert(moved);
    }
    std::vector<Entry> shifted = loaded.current(std::vector(ids.begin(), ids.end()));
    store_->move(shifted);
    return shifted;
  });
}

}  // namespace gridcube::reserve
