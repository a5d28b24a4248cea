// Wildcards and polls make repeats differ in the order of their events, and in how a piece of work
// is divided by them. Intervals are therefore compared only between checkpoints: events at which
// every recording has done the same things, in whatever order, and then does the same.
#include "replay/merge.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>

#include "gridcube/core/random.hpp"

namespace gridcube::replay {
namespace {

std::uint64_t signature_of(const Event& event) {
  const auto pair = [](std::int32_t high, std::int32_t low) {
    return std::uint64_t{static_cast<std::uint32_t>(high)} << 32 | static_cast<std::uint32_t>(low);
  };
  return mix(pair(static_cast<std::int32_t>(event.op), event.communicator),
             mix(pair(event.peer, event.tag), 0));
}

struct Totals {
  std::int64_t time_ns = 0;
  // Of all that the ranks sent, in order. If it differs, they may have been dealt other work.
  std::uint64_t sends = 0;
};

Totals totals_of(const Recording& recording) {
  Totals totals;
  for (Rank rank = 0; rank < recording.ranks(); ++rank) {
    recording.for_each_event(rank, [&](const Event& event) {
      totals.time_ns += replayed_ns(event);
      if (is_send(event.op) || is_collective(event.op) || event.op == Op::put)
        totals.sends = mix(signature_of(event) + event.bytes, totals.sends);
    });
  }
  return totals;
}

struct Checkpoint {
  // Equal in recordings that are at the same point of the program.
  std::uint64_t key = 0;
  // The sum of the signatures so far, which does not depend on their order.
  std::uint64_t done = 0;
  std::int64_t events = 0;
  std::int64_t time_ns = 0;
  // A poll has found something since the last collective, and the work may be at any stage.
  bool may_float = false;
};

bool is_successful_poll(const Event& event, const CallSite& site) {
  return event.op == Op::test || (event.op == Op::probe && site.call != "MPI_Probe") ||
         (event.op == Op::receive && site.call == "MPI_Improbe");
}

// The first is the start, and the last is the end.
std::vector<Checkpoint> checkpoints_of(const Recording& recording, Rank rank) {
  std::vector<Checkpoint> checkpoints(1);
  Checkpoint now;
  std::uint64_t collectives = 0;
  std::uint64_t done_before_collective = 0;
  absl::flat_hash_map<std::int64_t, std::uint64_t> open;
  recording.for_each_event(rank, [&](const Event& event) {
    ++now.events;
    now.time_ns += replayed_ns(event);
    now.may_float = now.may_float || is_successful_poll(event, recording.site_of(event));
    if (event.op == Op::none || event.op == Op::idle || event.op == Op::part ||
        event.op == Op::probe)
      return;
    std::uint64_t signature = signature_of(event);
    if (is_completion(event.op)) {
      const auto request = open.extract(event.request);
      signature = mix(request ? request.mapped() : 0, 1);
    } else if (event.request != 0 && event.op != Op::communicator) {
      open[event.request] = signature;
    }
    now.done += signature;
    // Here recordings meet again, even if they have sent different messages.
    if (is_collective(event.op) && event.request == 0) {
      collectives = mix(signature, collectives);
      done_before_collective = now.done;
      now.may_float = false;
    }
    now.key = mix(now.done - done_before_collective, mix(signature, collectives));
    checkpoints.push_back(now);
  });
  now.key = 0;
  now.may_float = false;
  checkpoints.push_back(now);
  return checkpoints;
}

// Some of a rank's events in the quickest recording.
struct Stretch {
  std::int64_t end = 0;
  std::int64_t own_ns = 0;
  std::int64_t least_ns = 0;
};

// Another recording of the same rank, as it is walked through.
class Repeat {
 public:
  explicit Repeat(std::vector<Checkpoint> checkpoints) : checkpoints_(std::move(checkpoints)) {
    for (std::size_t i = 1; i < checkpoints_.size(); ++i) positions_[checkpoints_[i].key] = i;
  }

  // What lies between the last checkpoint that was passed and the one with this key, if any.
  std::optional<Checkpoint> way_to(std::uint64_t key) const {
    const auto found = positions_.find(key);
    if (found == positions_.end() || found->second <= passed_) return std::nullopt;
    Checkpoint way = checkpoints_[found->second];
    way.done -= checkpoints_[passed_].done;
    way.time_ns -= checkpoints_[passed_].time_ns;
    return way;
  }
  void pass(std::uint64_t key) { passed_ = positions_.at(key); }

 private:
  std::vector<Checkpoint> checkpoints_;
  absl::flat_hash_map<std::uint64_t, std::size_t> positions_;
  std::size_t passed_ = 0;
};

// The least time to the checkpoint, unless the recordings cannot be compared there.
std::optional<std::int64_t> least_time_to(std::span<const Repeat> repeats, std::uint64_t key) {
  const Checkpoint own = repeats.front().way_to(key).value();
  std::int64_t least_ns = own.time_ns;
  std::int64_t most_ns = own.time_ns;
  bool may_float = own.may_float;
  for (const Repeat& repeat : repeats.subspan(1)) {
    const std::optional<Checkpoint> way = repeat.way_to(key);
    if (!way) return std::nullopt;
    may_float = may_float || way->may_float;
    if (way->done != own.done) continue;
    least_ns = std::min(least_ns, way->time_ns);
    most_ns = std::max(most_ns, way->time_ns);
  }
  // Times this close show that the work is at the same stage after all.
  if (may_float && most_ns - least_ns > least_ns / 50) return std::nullopt;
  return least_ns;
}

class Merger {
 public:
  explicit Merger(std::span<const RecordingPointer> repeats)
      : repeats_(repeats.begin(), repeats.end()) {
    std::vector<Totals> totals;
    for (const RecordingPointer& repeat : repeats) totals.push_back(totals_of(*repeat));
    const auto [least, most] = std::ranges::minmax_element(totals, {}, &Totals::time_ns);
    std::swap(repeats_.front(), repeats_[least - totals.begin()]);
    quickest_ns_ = least->time_ns;
    slowest_ns_ = most->time_ns;
    deals_work_ = std::ranges::count(totals, least->sends, &Totals::sends) < std::ssize(totals);
  }

  void write(RecordingWriter& writer) const {
    const Recording& quickest = *repeats_.front();
    const double scale = deals_work_ ? scale_that_keeps_the_total() : 1;
    std::int64_t written_ns = 0;
    for (Rank rank = 0; rank < quickest.ranks(); ++rank) written_ns += write(writer, rank, scale);
    Record about = quickest.about();
    const double removed_s =
        1e-9 * static_cast<double>(quickest_ns_ - written_ns) / quickest.ranks();
    const double removed_before_s =
        about.has("jitter_removed_s") ? about.number("jitter_removed_s") : 0;
    about.set("recordings", std::ssize(repeats_))
        .set("jitter_removed_s", removed_before_s + std::max(removed_s, 0.0))
        .set("repeats_differ", deals_work_)
        .set("slowest_repeat", ratio(slowest_ns_, quickest_ns_));
    writer.publish(about, quickest.sites());
  }

 private:
  static double ratio(std::int64_t part, std::int64_t whole) {
    return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 1;
  }

  std::vector<Stretch> stretches_of(Rank rank) const {
    const std::vector<Checkpoint> own = checkpoints_of(*repeats_.front(), rank);
    std::vector<Repeat> repeats{Repeat(own)};
    for (const RecordingPointer& other : std::span(repeats_).subspan(1))
      repeats.emplace_back(checkpoints_of(*other, rank));
    std::vector<Stretch> stretches;
    std::int64_t passed_ns = 0;
    for (const Checkpoint& checkpoint : std::span(own).subspan(1)) {
      const std::optional<std::int64_t> least_ns = least_time_to(repeats, checkpoint.key);
      if (!least_ns) continue;
      for (Repeat& repeat : repeats) repeat.pass(checkpoint.key);
      const std::int64_t own_ns = checkpoint.time_ns - passed_ns;
      // More than jitter could explain is then another task, which the rank did not get elsewhere.
      const bool is_other_work = deals_work_ && own_ns - *least_ns > own_ns / 4 + 200'000;
      stretches.push_back({checkpoint.events, own_ns, is_other_work ? own_ns : *least_ns});
      passed_ns = checkpoint.time_ns;
    }
    return stretches;
  }

  // The least of different tasks is no task's time, and no work may vanish that way.
  double scale_that_keeps_the_total() const {
    std::int64_t merged_ns = 0;
    for (Rank rank = 0; rank < repeats_.front()->ranks(); ++rank) {
      for (const Stretch& stretch : stretches_of(rank)) merged_ns += stretch.least_ns;
    }
    return ratio(quickest_ns_, merged_ns);
  }

  // Gives the rank's time.
  std::int64_t write(RecordingWriter& writer, Rank rank, double scale) const {
    const std::vector<Stretch> stretches = stretches_of(rank);
    auto stretch = stretches.begin();
    std::int64_t position = 0;
    std::int64_t time_ns = 0;
    writer.start_rank();
    repeats_.front()->for_each_event(rank, [&](Event event) {
      while (stretch->end <= position) ++stretch;
      ++position;
      if (replayed_ns(event) > 0) {
        event.cpu_ns = std::llround(static_cast<double>(event.cpu_ns) * scale *
                                    ratio(stretch->least_ns, stretch->own_ns));
      }
      event.excess_ns = 0;
      time_ns += replayed_ns(event);
      writer.add(event);
    });
    return time_ns;
  }

  // The quickest is the first.
  std::vector<RecordingPointer> repeats_;
  std::int64_t quickest_ns_ = 0;
  std::int64_t slowest_ns_ = 0;
  bool deals_work_ = false;
};

}  // namespace

RecordingPointer merge(std::span<const RecordingPointer> repeats) {
  if (repeats.size() == 1) return repeats.front();
  return temporary_recording([&](RecordingWriter& writer) { Merger(repeats).write(writer); });
}

}  // namespace gridcube::replay
