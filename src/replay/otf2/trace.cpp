#include "replay/otf2/trace.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "gridcube/core/random.hpp"
#include "replay/otf2/rank_reader.hpp"

namespace gridcube::replay::otf2 {
namespace {

// Score-P counts the blocks that a rank sends to every member, itself too unless the call is in
// place. So `sent_bytes`, the sum over all members, is so many times the mean block.
std::int64_t block_bytes(const Event& call, std::int64_t sent_bytes, std::int64_t members) {
  const bool is_rooted = call.op == Op::broadcast || call.op == Op::reduce ||
                         (call.op >= Op::gather && call.op <= Op::scatterv);
  std::int64_t blocks = is_rooted ? members : members * members;
  if (call.op == Op::scan)
    blocks = members * (members + (call.tag == OTF2_COLLECTIVE_OP_EXSCAN ? -1 : 1)) / 2;
  const std::int64_t blocks_in_place = blocks - (is_rooted ? 1 : members);
  if (blocks == 0) return 0;
  // Items of four bytes or more are by far the most usual.
  for (const std::int64_t item_bytes : {4, 1}) {
    if (sent_bytes % (blocks * item_bytes) == 0) break;
    if (blocks_in_place > 0 && sent_bytes % (blocks_in_place * item_bytes) == 0)
      return sent_bytes / blocks_in_place;
  }
  return (sent_bytes + blocks - 1) / blocks;
}

bool has_communicator(Op op) { return is_send(op) || op == Op::receive || is_collective(op); }

// A collective's size is known only from all its members, so the trace is read twice.
class Importer {
 public:
  explicit Importer(const std::string& file) : archive_(file) {
    for (const OTF2_LocationRef location : archive_.other_locations()) {
      const std::vector events = read_location(archive_, location, 0, sites_).events;
      if (std::ranges::any_of(events, has_communicator, &Event::op))
        throw archive_.error_that("MPI is called from other threads than the ranks' first");
    }
    for (Rank rank = 0; rank < std::ssize(archive_.rank_locations()); ++rank) {
      const TracedRank traced = read(rank);
      for (const auto& [call, time_ns] : traced.untraced_ns) untraced_ns_[call] += time_ns;
      std::map<std::int64_t, std::size_t> calls;
      for (const Event& event : traced.events) {
        if (!is_collective(event.op)) continue;
        std::vector<std::int64_t>& sums = sent_bytes_[identity_of(event, rank)];
        const std::size_t call = calls[identity_of(event, rank)]++;
        if (call == sums.size()) sums.emplace_back();
        sums[call] += event.bytes;
      }
    }
  }

  void write(RecordingWriter& writer) {
    for (Rank rank = 0; rank < std::ssize(archive_.rank_locations()); ++rank) write(writer, rank);
    writer.publish(Record(archive_.about())
                       .set("untraced_calls", describe_untraced())
                       .set("has_mean_blocks", has_mean_blocks_),
                   sites_.all());
  }

 private:
  struct Joined {
    std::int32_t number = 0;
    std::size_t collectives = 0;
    std::int64_t members = 0;
    Rank own_rank = 0;
  };

  TracedRank read(Rank rank) {
    return read_location(archive_, archive_.rank_locations()[rank], rank, sites_);
  }

  const std::vector<Rank>& members_of(const Event& event) const {
    return archive_.group_of(event.communicator).members;
  }

  // All ranks have the same number for their own MPI_COMM_SELF.
  std::int64_t identity_of(const Event& event, Rank rank) const {
    return static_cast<std::int64_t>(
        mix(event.communicator + 1, members_of(event).empty() ? rank + 1 : 0));
  }

  Joined define(RecordingWriter& writer, const Event& event, Rank rank, std::int32_t number) const {
    const std::vector<Rank> members =
        members_of(event).empty() ? std::vector{rank} : members_of(event);
    // The world's members need no list, which for every rank would be long.
    const bool is_world =
        members.size() == archive_.rank_locations().size() && std::ranges::is_sorted(members);
    for (const Rank member : is_world ? std::span<const Rank>{} : members)
      writer.add({.op = Op::part, .peer = member});
    writer.add({.op = Op::communicator, .communicator = number, .bytes = identity_of(event, rank)});
    return {number, 0, std::ssize(members),
            static_cast<Rank>(std::ranges::find(members, rank) - members.begin())};
  }

  void size_collective(RecordingWriter& writer, Event& event, Joined& on, std::int64_t identity) {
    event.bytes = block_bytes(event, sent_bytes_.at(identity).at(on.collectives++), on.members);
    event.tag = 0;
    has_mean_blocks_ |=
        event.op == Op::alltoallv || event.op == Op::gatherv || event.op == Op::scatterv;
    if (event.op == Op::alltoallv) event.op = Op::all_to_all;
    if (event.op != Op::scatterv || event.peer != on.own_rank) return;
    for (std::int64_t member = 0; member < on.members; ++member)
      writer.add({.op = Op::part, .bytes = event.bytes, .site = event.site});
  }

  void write(RecordingWriter& writer, Rank rank) {
    writer.start_rank();
    std::map<std::int32_t, Joined> joined;
    for (Event event : read(rank).events) {
      if (has_communicator(event.op)) {
        const auto [entry, is_new] = joined.try_emplace(event.communicator);
        if (is_new)
          entry->second = define(writer, event, rank, static_cast<std::int32_t>(joined.size()));
        if (is_collective(event.op))
          size_collective(writer, event, entry->second, identity_of(event, rank));
        event.communicator = entry->second.number;
      }
      writer.add(event);
    }
  }

  // Those that took longest.
  std::string describe_untraced() const {
    std::multimap<std::int64_t, std::string, std::greater<>> by_time;
    for (const auto& [call, time_ns] : untraced_ns_) by_time.emplace(time_ns, call);
    Texts calls;
    for (const auto& [time_ns, call] : by_time) {
      if (calls.size() < 6 && time_ns >= by_time.begin()->first / 100) calls.push_back(call);
    }
    return fmt::to_string(fmt::join(calls, ", "));
  }

  Archive archive_;
  SiteTable sites_;
  // By communicator, the sum for each of its collectives.
  std::map<std::int64_t, std::vector<std::int64_t>> sent_bytes_;
  std::map<std::string, std::int64_t> untraced_ns_;
  bool has_mean_blocks_ = false;
};

}  // namespace

Record describe_trace(const std::string& file) { return Archive(file).about(); }

RecordingPointer import_trace(const std::string& file) {
  return temporary_recording([&](RecordingWriter& writer) { Importer(file).write(writer); });
}

}  // namespace gridcube::replay::otf2
