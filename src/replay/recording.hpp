#pragma once

#include <functional>
#include <map>

#include "gridcube/core/error.hpp"
#include "gridcube/network/schedule.hpp"
#include "replay/event_codec.hpp"

namespace gridcube::replay {

using network::Rank;

// Where a program calls MPI.
struct CallSite {
  // Like `MPI_Allreduce`.
  std::string call;
  // Like `Neighbor::decide`, or an address where the program has no symbols.
  std::string place;

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 of a comparison for a pointer.
  auto operator<=>(const CallSite&) const = default;
};

// Numbers sites from 1, in the order in which they come. CallSite 0 is unknown.
class SiteTable {
 public:
  std::int32_t number_of(const CallSite& site);
  const std::vector<CallSite>& all() const { return sites_; }

 private:
  std::vector<CallSite> sites_{1};
  std::map<CallSite, std::int32_t> numbers_;
};

// The attributes of a recording are listed in docs/formats.md.
class Recording {
 public:
  explicit Recording(const std::filesystem::path& file);

  const Record& about() const { return file_.attributes(); }
  Rank ranks() const { return ranks_; }
  // By `Event::site`.
  const std::vector<CallSite>& sites() const { return sites_; }
  const CallSite& site_of(const Event& event) const;
  EventReader events(Rank rank) const { return {file_, rank}; }

  // Calls `visit(event)` for each of a rank's.
  template <class Visit>
  void for_each_event(Rank rank, Visit visit) const {
    EventReader reader = events(rank);
    for (Event event; reader.next(event);) visit(event);
  }

 private:
  StreamReader file_;
  Rank ranks_;
  std::vector<CallSite> sites_;
};

using RecordingPointer = std::shared_ptr<const Recording>;

class RecordingWriter {
 public:
  RecordingWriter(const std::filesystem::path& file, bool replace) : file_(file, replace) {}

  // Ranks come in order.
  void start_rank();
  void add(const Event& event);
  // It adds to `about` what it has counted.
  void publish(Record about, std::span<const CallSite> sites);

 private:
  void flush();

  StreamWriter file_;
  std::vector<std::uint8_t> bytes_;
  Rank ranks_ = 0;
  std::int64_t events_ = 0;
  std::int64_t marks_ = 0;
};

// One that `write` publishes in a file with no name, which goes when the recording does.
RecordingPointer temporary_recording(const std::function<void(RecordingWriter&)>& write);

// Whether an attribute is there and true.
inline bool is_set(const Record& about, std::string_view key) {
  return about.has(key) && about.number(key) != 0;
}

Error damaged_recording();

}  // namespace gridcube::replay
