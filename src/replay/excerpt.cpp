#include "replay/excerpt.hpp"

#include <absl/container/flat_hash_map.h>

#include <boost/icl/interval_set.hpp>
#include <cmath>

namespace gridcube::replay {
namespace {

// The messages from one rank to another with one tag, or else a communicator's collectives. All
// who take part count its operations alike.
struct Sequence {
  std::int64_t communicator = 0;
  Rank from = -1;
  Rank to = -1;
  std::int32_t tag = 0;

  bool operator==(const Sequence&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Sequence& of) {
    return Hash::combine(std::move(hash), of.communicator, of.from, of.to, of.tag);
  }
};

// An event, and where it stands.
struct Located {
  Event event;
  double share = 0;
  bool is_inside = false;
  // If other ranks have a part in it. A probe has the number of the message that it finds.
  std::optional<Sequence> sequence;
  std::int64_t number = 0;
};

// Numbers one rank's operations within their sequences.
class Counter {
 public:
  explicit Counter(Rank rank) : rank_(rank) {}

  void count(Located& located) {
    const Event& event = located.event;
    if (event.op == Op::communicator) identities_.push_back(event.bytes);
    const bool is_incoming = event.op == Op::receive || event.op == Op::probe;
    if (!is_incoming && !is_send(event.op) && !is_collective(event.op)) return;
    if (event.communicator < 0 || event.communicator >= std::ssize(identities_))
      throw damaged_recording();
    const std::int64_t identity = identities_[event.communicator];
    located.sequence = is_incoming         ? Sequence{identity, event.peer, rank_, event.tag}
                       : is_send(event.op) ? Sequence{identity, rank_, event.peer, event.tag}
                                           : Sequence{identity};
    std::int64_t& next = (is_incoming ? received_ : sent_)[*located.sequence];
    located.number = event.op == Op::probe ? next : next++;
  }

 private:
  Rank rank_;
  std::vector<std::int64_t> identities_{0};
  absl::flat_hash_map<Sequence, std::int64_t> sent_;
  absl::flat_hash_map<Sequence, std::int64_t> received_;
};

template <class Visit>
void for_each_located(const Recording& whole, Rank rank, std::span<const Passage> passages,
                      Visit visit) {
  Counter counter(rank);
  std::int64_t position = 0;
  whole.for_each_event(rank, [&](const Event& event) {
    while (!passages.empty() && passages.front().end <= position) passages = passages.subspan(1);
    Located located{event};
    if (!passages.empty() && passages.front().first <= position) {
      located.share = passages.front().share;
      located.is_inside = passages.front().has_calls;
    }
    counter.count(located);
    visit(located);
    ++position;
  });
}

class Excerpter {
 public:
  Excerpter(const Recording& whole, const Region& region) : whole_(whole), region_(region) {
    for (Rank rank = 0; rank < whole.ranks(); ++rank) {
      for_each_located(whole, rank, region[rank], [&](const Located& located) {
        if (located.is_inside && located.sequence) kept_[*located.sequence].add(located.number);
      });
    }
  }

  // Gives the time that it leaves out.
  std::int64_t write(RecordingWriter& writer, Rank rank) const {
    std::int64_t left_out_ns = 0;
    std::vector<Event> parts;
    std::int64_t before_parts_ns = 0;
    writer.start_rank();
    for_each_located(whole_, rank, region_[rank], [&](const Located& located) {
      Event event = located.event;
      event.cpu_ns = std::llround(static_cast<double>(event.cpu_ns) * located.share);
      if (located.share != 1) event.excess_ns = 0;
      left_out_ns += replayed_ns(located.event) - replayed_ns(event);
      if (event.op == Op::part) {
        before_parts_ns += event.cpu_ns;
        return parts.push_back(event);
      }
      if (keeps(located)) {
        for (const Event& part : parts) writer.add(part);
        writer.add(event);
      } else if (const std::int64_t time_ns = before_parts_ns + event.cpu_ns; time_ns > 0) {
        writer.add(event.op == Op::idle ? event : Event{.cpu_ns = time_ns, .site = event.site});
      }
      parts.clear();
      before_parts_ns = 0;
    });
    return left_out_ns;
  }

 private:
  bool keeps(const Located& located) const {
    if (located.event.op == Op::communicator) return true;
    if (located.event.op == Op::mark) return false;
    if (!located.sequence || located.is_inside) return located.is_inside;
    const auto kept = kept_.find(*located.sequence);
    return located.event.op != Op::probe && kept != kept_.end() &&
           boost::icl::contains(kept->second, located.number);
  }

  const Recording& whole_;
  const Region& region_;
  absl::flat_hash_map<Sequence, boost::icl::interval_set<std::int64_t>> kept_;
};

}  // namespace

RecordingPointer excerpt(const Recording& whole, const Region& region, std::string_view name) {
  const Excerpter excerpter(whole, region);
  return temporary_recording([&](RecordingWriter& writer) {
    std::int64_t most_left_out_ns = 0;
    for (Rank rank = 0; rank < whole.ranks(); ++rank)
      most_left_out_ns = std::max(most_left_out_ns, excerpter.write(writer, rank));
    writer.publish(Record(whole.about())
                       .set("region", std::string(name))
                       .set("left_out_s", 1e-9 * static_cast<double>(most_left_out_ns)),
                   whole.sites());
  });
}

}  // namespace gridcube::replay
