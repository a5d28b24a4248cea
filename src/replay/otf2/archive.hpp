#pragma once

#include <otf2/otf2.h>

#include <exception>
#include <unordered_map>

#include "replay/recording.hpp"

namespace gridcube::replay::otf2 {

// The library is C, so a callback's exception is carried around it.
struct Listener {
  std::exception_ptr error;

  template <class Own, class Work>
  static OTF2_CallbackCode run(void* listener, Work work) {
    Own& own = *static_cast<Own*>(listener);
    try {
      work(own);
      return OTF2_CALLBACK_SUCCESS;
    } catch (...) {
      own.error = std::current_exception();
      return OTF2_CALLBACK_INTERRUPT;
    }
  }
};

// An open trace, with its definitions.
class Archive : public Listener {
 public:
  struct Region {
    std::string name;
    bool is_mpi = false;
  };
  struct Group {
    // World ranks. There are none for a communicator like MPI_COMM_SELF.
    std::vector<Rank> members;
    // Its events name peers by their world ranks.
    bool has_world_ranks = false;
  };

  explicit Archive(std::string file);

  Error error_that(std::string_view cause) const;
  const Record& about() const { return about_; }
  double tick_ns() const { return tick_ns_; }
  // By rank, its main thread.
  const std::vector<OTF2_LocationRef>& rank_locations() const { return rank_locations_; }
  // Other threads, and devices.
  std::vector<OTF2_LocationRef> other_locations() const;
  const Region& region(OTF2_RegionRef region) const;
  const Group& group_of(OTF2_CommRef communicator) const;

  void read_events(OTF2_LocationRef location, const OTF2_EvtReaderCallbacks* callbacks,
                   Listener& listener);

 private:
  void check(OTF2_ErrorCode code) const;
  void read_definitions();
  void read_local_definitions();
  std::string property(const char* name) const;

  std::string file_;
  std::unique_ptr<OTF2_Reader, OTF2_ErrorCode (*)(OTF2_Reader*)> reader_;
  Record about_;
  double tick_ns_ = 0;
  std::unordered_map<OTF2_StringRef, std::string> strings_;
  std::unordered_map<OTF2_RegionRef, Region> regions_;
  std::unordered_map<OTF2_GroupRef, Group> groups_;
  std::unordered_map<OTF2_CommRef, OTF2_GroupRef> communicators_;
  // With the number of its events.
  std::map<OTF2_LocationRef, std::uint64_t> locations_;
  std::vector<OTF2_LocationRef> rank_locations_;
  bool has_local_definitions_ = false;
};

}  // namespace gridcube::replay::otf2
