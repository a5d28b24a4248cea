#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <utility>

namespace gridcube::replay {

// How a thread spent some time. Waiting for a core is no part of it.
struct Lap {
  std::int64_t cpu_ns = 0;
  std::int64_t sleep_ns = 0;
  std::int64_t file_ns = 0;
  std::int64_t crowded_threads_ns = 0;
  std::int64_t interruptions = 0;

  Lap& operator+=(const Lap& other) {
    cpu_ns += other.cpu_ns;
    sleep_ns += other.sleep_ns;
    file_ns += other.file_ns;
    crowded_threads_ns += other.crowded_threads_ns;
    interruptions += other.interruptions;
    return *this;
  }
  std::int64_t total_ns() const { return cpu_ns + sleep_ns + file_ns + crowded_threads_ns; }
};

// A poll returns at once, and makes an event only if it finds something.
enum class CallKind { plain, poll };

// The time that has passed since the last event.
//
// Polls with next to nothing between them may be a loop that waits, or work in very small steps.
// Only their end tells: a loop that waits ends when one of its own polls finds something.
class Interval {
 public:
  // `site` tells the program's calls apart. In the time `outside` it may have yielded its core,
  // and made polls that were not timed.
  void enter(const Lap& outside, CallKind kind, const void* site, bool gave_way = false,
             std::int64_t untimed_polls = 0) {
    // What a system call or an interrupt may add.
    constexpr std::int64_t longest_disturbed_ns = 50'000;
    const bool was_disturbed =
        gave_way || outside.sleep_ns > 0 || (outside.interruptions > 0 && idle_polls_ > 0);
    const std::int64_t longest_ns = (was_disturbed ? longest_disturbed_ns : longest_idle_ns) +
                                    untimed_polls * (longest_idle_ns + dearest_poll_ns);
    const bool may_be_idle = kind == CallKind::poll || untimed_polls > 0;
    const bool is_idle = may_be_idle && found_nothing_ && outside.cpu_ns < longest_ns;
    (is_idle ? doubtful_ : spent_) += outside;
    idle_polls_ = is_idle ? idle_polls_ + 1 + untimed_polls : 0;
    found_nothing_ = kind == CallKind::poll;
    site_ = site;
  }

  // The program pays for a poll in vain, but not for the yield in it where ranks share a core.
  // True in a loop that is known to work, where timing each poll would take longer than the work.
  bool leave(const Lap& inside) {
    if (!found_nothing_) return false;
    (idle_polls_ > 0 ? doubtful_ : spent_).cpu_ns += std::min(inside.cpu_ns, dearest_poll_ns);
    sites_in_vain_ |= bit_of(site_);
    last_site_in_vain_ = site_;
    return site_ == working_site_ && inside.cpu_ns < dearest_poll_ns;
  }

  void add(const Lap& lap) { spent_ += lap; }

  // Those that have led up to this call, with nothing between them.
  std::int64_t idle_polls() const { return idle_polls_; }

  struct Taken {
    Lap spent;
    std::int64_t polling_ns = 0;
  };

  // For an event of the present call.
  Taken take() {
    Taken taken{std::exchange(spent_, {})};
    if (doubtful_.total_ns() > 0) {
      if (was_work()) {
        taken.spent += doubtful_;
      } else {
        taken.polling_ns = doubtful_.total_ns();
      }
      doubtful_ = {};
    }
    sites_in_vain_ = 0;
    found_nothing_ = false;
    return taken;
  }

 private:
  static constexpr std::int64_t longest_idle_ns = 400;
  static constexpr std::int64_t dearest_poll_ns = 150;

  // Of the loops at one site that ended without its finding anything.
  struct Working {
    int loops = 0;
    std::int64_t longest_ns = 0;
  };

  static std::uint64_t bit_of(const void* site) {
    return std::uint64_t{1} << (reinterpret_cast<std::uintptr_t>(site) * 0x9E3779B97F4A7C15 >> 58);
  }

  // A loop that has often shown itself to be work is still that when a message happens to come.
  bool was_work() {
    constexpr int loops_that_show_it = 3;
    constexpr std::int64_t shortest_loop_ns = 2000;
    const bool found_what_it_polled = found_nothing_ && (sites_in_vain_ & bit_of(site_)) != 0;
    Working& working = working_[last_site_in_vain_];
    if (found_what_it_polled)
      return working.loops >= loops_that_show_it && doubtful_.total_ns() <= 2 * working.longest_ns;
    if (doubtful_.cpu_ns < shortest_loop_ns) return true;
    working.longest_ns = std::max(working.longest_ns, doubtful_.total_ns());
    if (++working.loops >= loops_that_show_it) working_site_ = last_site_in_vain_;
    return true;
  }

  Lap spent_;
  Lap doubtful_;
  std::int64_t idle_polls_ = 0;
  // Of the last call; within a poll, until it makes an event.
  bool found_nothing_ = false;
  const void* site_ = nullptr;
  const void* last_site_in_vain_ = nullptr;
  const void* working_site_ = nullptr;
  std::uint64_t sites_in_vain_ = 0;
  std::unordered_map<const void*, Working> working_;
};

}  // namespace gridcube::replay
