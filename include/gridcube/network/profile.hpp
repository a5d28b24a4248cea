#pragma once

#include <array>
#include <string>
#include <vector>

#include "gridcube/core/time.hpp"
#include "gridcube/network/schedule.hpp"

// Where the time of one execution went. Its ranks are the program's.
namespace gridcube::network {

enum class Cause : std::int32_t {
  compute,
  // Sleep, file I/O and the like, which take the time that they are told to.
  idle,
  // Of the processor, for sending, receiving, copying and combining.
  overhead,
  // Messages between the ranks of one node.
  memory,
  latency,
  // Holding links, or waiting for the sender's own.
  bandwidth,
  // Waiting for a link further on.
  contention,
  // On real links, which do not tell those three apart.
  transfer,
};
inline constexpr auto cause_names = std::to_array<std::string_view>(
    {"compute", "idle", "overhead", "memory", "latency", "bandwidth", "contention", "transfer"});

class CauseTimes {
 public:
  Duration& operator[](Cause cause) { return times_[static_cast<std::size_t>(cause)]; }
  Duration operator[](Cause cause) const { return times_[static_cast<std::size_t>(cause)]; }

  CauseTimes& operator+=(const CauseTimes& other) {
    for (std::size_t cause = 0; cause < times_.size(); ++cause)
      times_[cause] += other.times_[cause];
    return *this;
  }

 private:
  std::array<Duration, cause_names.size()> times_{};
};

// Tells apart the places at which a program calls.
using SiteId = std::int32_t;

struct Profile {
  // Summed over the ranks.
  struct Call {
    SiteId site = 0;
    std::int64_t count = 0;
    std::int64_t bytes = 0;
    double time_s = 0;
    // What it would still take on a free network.
    double waiting_s = 0;
    // Since the call before.
    double compute_s = 0;
  };
  struct Site {
    SiteId id = 0;
    // Like `MPI_Allreduce` and `Neighbor::decide (neighbor.cpp:2104)`.
    std::string call;
    std::string place;
  };
  // A piece of the critical path: messages on their way to `rank`, and then its work up to a call.
  struct Stretch {
    Rank rank = 0;
    SiteId site = 0;
    CauseTimes times;
  };
  struct State {
    Rank rank = 0;
    // Of a call, or else `computing` or `idling`.
    SiteId site = 0;
    Time start{};
    Time finish{};
  };
  struct Delivery {
    Rank from = 0;
    Rank to = 0;
    Time sent{};
    Time received{};
    std::int64_t bytes = 0;
  };
  static constexpr SiteId computing = INT32_MIN;
  static constexpr SiteId idling = INT32_MIN + 1;
  // What follows a rank's last call, until the last rank ends.
  static constexpr SiteId the_end = INT32_MIN + 2;

  // By rank.
  std::vector<Duration> compute;
  // On a free network, and there also without jitter.
  Duration ideal_time{};
  Duration steady_time{};
  std::vector<Call> calls;
  std::vector<Site> sites;
  // In order. Where it is long, a stretch may stand for several, and has the last one's rank.
  std::vector<Stretch> critical_path;
  bool path_is_merged = false;
  // All bytes from rank to rank, in blocks of so many ranks, row by row.
  Rank ranks_per_block = 1;
  std::vector<std::int64_t> traffic_bytes;
  // If a timeline was asked for.
  std::vector<State> states;
  std::vector<Delivery> deliveries;
};

}  // namespace gridcube::network
