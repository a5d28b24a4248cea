#include "replay/otf2/rank_reader.hpp"

#include <algorithm>
#include <cmath>

#include "replay/interval.hpp"

namespace gridcube::replay::otf2 {
namespace {

std::optional<Op> op_of(OTF2_CollectiveOp collective) {
  static const std::map<int, Op> ops{
      {OTF2_COLLECTIVE_OP_BARRIER, Op::barrier},
      {OTF2_COLLECTIVE_OP_CREATE_HANDLE, Op::barrier},
      {OTF2_COLLECTIVE_OP_BCAST, Op::broadcast},
      {OTF2_COLLECTIVE_OP_GATHER, Op::gather},
      {OTF2_COLLECTIVE_OP_GATHERV, Op::gatherv},
      {OTF2_COLLECTIVE_OP_SCATTER, Op::scatter},
      {OTF2_COLLECTIVE_OP_SCATTERV, Op::scatterv},
      {OTF2_COLLECTIVE_OP_ALLGATHER, Op::allgather},
      {OTF2_COLLECTIVE_OP_ALLGATHERV, Op::allgatherv},
      {OTF2_COLLECTIVE_OP_ALLTOALL, Op::all_to_all},
      {OTF2_COLLECTIVE_OP_ALLTOALLV, Op::alltoallv},
      {OTF2_COLLECTIVE_OP_ALLTOALLW, Op::alltoallv},
      {OTF2_COLLECTIVE_OP_ALLREDUCE, Op::allreduce},
      {OTF2_COLLECTIVE_OP_REDUCE, Op::reduce},
      {OTF2_COLLECTIVE_OP_REDUCE_SCATTER, Op::reduce_scatter},
      {OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK, Op::reduce_scatter_block},
      {OTF2_COLLECTIVE_OP_SCAN, Op::scan},
      {OTF2_COLLECTIVE_OP_EXSCAN, Op::scan}};
  const auto found = ops.find(collective);
  return found != ops.end() ? std::optional(found->second) : std::nullopt;
}

bool is_poll(std::string_view call) {
  return (call.starts_with("MPI_Test") && call != "MPI_Test_cancelled") || call == "MPI_Iprobe" ||
         call == "MPI_Improbe" || call == "MPI_Request_get_status";
}

// Follows one location through its regions. The time outside MPI's is compute.
class RankReader : public Listener {
 public:
  RankReader(const Archive& archive, Rank rank, SiteTable& sites)
      : archive_(archive), rank_(rank), sites_(sites) {}

  TracedRank finish() {
    if (call_.empty()) interval_.enter(lap_until(last_seen_), CallKind::plain, nullptr);
    add({});
    return std::move(traced_);
  }

  void enter(OTF2_TimeStamp time, OTF2_RegionRef id) {
    const Archive::Region& region = archive_.region(id);
    see(time);
    regions_.push_back(&region);
    if (!region.is_mpi || !call_.empty()) return;
    call_ = region.name;
    call_depth_ = regions_.size();
    events_before_call_ = traced_.events.size();
    interval_.enter(lap_until(time), is_poll(call_) ? CallKind::poll : CallKind::plain, &region);
  }

  void leave(OTF2_TimeStamp time) {
    see(time);
    if (!call_.empty() && regions_.size() == call_depth_) leave_call(lap_until(time));
    if (!regions_.empty()) regions_.pop_back();
  }

  // Time in which the trace is off, or is being written, is not the program's.
  void skip(OTF2_TimeStamp from, OTF2_TimeStamp until) { skipped_ += until - from; }
  void switch_measurement(OTF2_TimeStamp time, bool is_on) {
    if (!is_on) return see(time);
    if (last_seen_ > 0) skip(last_seen_, time);
    see(time);
  }

  void send(std::uint32_t to, OTF2_CommRef on, std::uint32_t tag, std::uint64_t bytes,
            std::optional<std::uint64_t> request) {
    const bool is_synchronous = call_.starts_with("MPI_Ssend") || call_ == "MPI_Issend";
    const bool is_buffered = call_.starts_with("MPI_Bsend") || call_ == "MPI_Ibsend";
    Event event = message(
        is_synchronous ? Op::synchronous_send : (is_buffered ? Op::buffered_send : Op::send), to,
        on, tag);
    event.bytes = static_cast<std::int64_t>(bytes);
    if (request) return begin(*request, event);
    if (call_.starts_with("MPI_Sendrecv")) event.request = sendrecv_request_ = next_request_++;
    add(event);
  }

  Event message(Op op, std::uint32_t peer, OTF2_CommRef on, std::uint32_t tag) const {
    const Archive::Group& group = archive_.group_of(on);
    const std::size_t ranks = group.has_world_ranks
                                  ? archive_.rank_locations().size()
                                  : std::max<std::size_t>(group.members.size(), 1);
    if (peer >= ranks) throw archive_.error_that("a message has a peer outside its communicator");
    Rank world_rank = static_cast<Rank>(peer);
    if (!group.has_world_ranks) world_rank = group.members.empty() ? rank_ : group.members[peer];
    return {op, static_cast<std::int32_t>(on), world_rank, static_cast<std::int32_t>(tag)};
  }

  Event collective(OTF2_CollectiveOp kind, OTF2_CommRef on, std::uint32_t root,
                   std::uint64_t sent_bytes) const {
    const std::optional<Op> op = op_of(kind);
    if (!op) return {};
    const Archive::Group& group = archive_.group_of(on);
    auto member = static_cast<Rank>(root >= archive_.rank_locations().size() ? 0 : root);
    if (group.has_world_ranks && root < archive_.rank_locations().size())
      member = static_cast<Rank>(std::ranges::find(group.members, member) - group.members.begin());
    return {*op, static_cast<std::int32_t>(on),        member, kind,
            0,   static_cast<std::int64_t>(sent_bytes)};
  }

  // A receive or a collective says what it is only when it ends.
  void begin(std::uint64_t request, Event event = {}) {
    event.request = next_request_++;
    add(event);
    open_[request] = traced_.events.size() - 1;
  }

  void end(std::uint64_t request, const std::optional<Event>& was = std::nullopt) {
    const auto open = open_.extract(request);
    if (!open) return add(was.value_or(Event{}));
    Event& begun = traced_.events[open.mapped()];
    if (was) {
      begun.op = was->op;
      begun.communicator = was->communicator;
      begun.peer = was->peer;
      begun.tag = was->tag;
      begun.bytes = was->bytes;
    }
    add({.op = is_poll(call_) ? Op::test : Op::wait, .request = begun.request});
  }

  void cancel(std::uint64_t request) {
    if (const auto open = open_.extract(request)) traced_.events[open.mapped()].op = Op::none;
    add({});
  }

  void add(Event event) {
    if (has_finalized_) return;
    const auto [spent, polling_ns] = interval_.take();
    const auto caller = std::find_if(regions_.rbegin(), regions_.rend(),
                                     [](const Archive::Region* region) { return !region->is_mpi; });
    event.site = sites_.number_of({call_, caller != regions_.rend() ? (*caller)->name : ""});
    event.continues_call = !call_.empty() && traced_.events.size() > events_before_call_;
    if (polling_ns > 0) traced_.events.push_back(idle_event(Idle::polling, polling_ns));
    if (event.op == Op::idle) {
      traced_.events.push_back({.cpu_ns = spent.cpu_ns, .site = event.site});
    } else {
      event.cpu_ns = spent.cpu_ns;
    }
    traced_.events.push_back(event);
  }

 private:
  void see(OTF2_TimeStamp time) {
    if (lap_start_ == 0) lap_start_ = time;
    last_seen_ = time;
  }

  Lap lap_until(OTF2_TimeStamp time) {
    const auto ticks = static_cast<std::int64_t>(time - lap_start_ - skipped_);
    lap_start_ = time;
    skipped_ = 0;
    return {
        std::llround(static_cast<double>(std::max<std::int64_t>(ticks, 0)) * archive_.tick_ns())};
  }

  void leave_call(const Lap& inside) {
    if (sendrecv_request_ != 0) add({.op = Op::wait, .request = sendrecv_request_});
    sendrecv_request_ = 0;
    if (call_.starts_with("MPI_Init") && call_ != "MPI_Initialized") {
      traced_ = {};
      interval_ = {};
    } else if (call_ == "MPI_Finalize") {
      add({});
      has_finalized_ = true;
    } else if (is_poll(call_)) {
      interval_.leave(inside);
    } else if (traced_.events.size() == events_before_call_ && !call_.ends_with("robe") &&
               !has_finalized_) {
      // A probe's waiting is left to the receive that follows it.
      add(idle_event(Idle::untraced_call, inside.cpu_ns));
      traced_.untraced_ns[call_] += inside.cpu_ns;
    }
    call_.clear();
  }

  const Archive& archive_;
  Rank rank_;
  SiteTable& sites_;
  TracedRank traced_;
  Interval interval_;
  std::vector<const Archive::Region*> regions_;
  // The outermost MPI region, while the location is in one.
  std::string call_;
  std::size_t call_depth_ = 0;
  std::size_t events_before_call_ = 0;
  bool has_finalized_ = false;
  OTF2_TimeStamp lap_start_ = 0;
  OTF2_TimeStamp last_seen_ = 0;
  OTF2_TimeStamp skipped_ = 0;
  std::int64_t next_request_ = 1;
  std::int64_t sendrecv_request_ = 0;
  // By the trace's number for a request, the position of its event.
  std::unordered_map<std::uint64_t, std::size_t> open_;
};

// Makes a callback of `handle(reader, time, the event's own fields...)`.
template <class Handle>
auto callback(Handle /*stateless*/) {
  return [](OTF2_LocationRef, OTF2_TimeStamp time, std::uint64_t, void* self, OTF2_AttributeList*,
            auto... fields) {
    return Listener::run<RankReader>(self,
                                     [&](RankReader& own) { Handle{}(own, time, fields...); });
  };
}

void listen_to_regions(OTF2_EvtReaderCallbacks* on) {
  OTF2_EvtReaderCallbacks_SetEnterCallback(
      on, callback([](RankReader& own, auto time, auto region) { own.enter(time, region); }));
  OTF2_EvtReaderCallbacks_SetLeaveCallback(
      on, callback([](RankReader& own, auto time, auto) { own.leave(time); }));
  OTF2_EvtReaderCallbacks_SetBufferFlushCallback(
      on, callback([](RankReader& own, auto time, auto end) { own.skip(time, end); }));
  OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(
      on, callback([](RankReader& own, auto time, auto mode) {
        own.switch_measurement(time, mode == OTF2_MEASUREMENT_ON);
      }));
}

void listen_to_messages(OTF2_EvtReaderCallbacks* on) {
  OTF2_EvtReaderCallbacks_SetMpiSendCallback(
      on, callback([](RankReader& own, auto, auto... message) { own.send(message..., {}); }));
  OTF2_EvtReaderCallbacks_SetMpiIsendCallback(
      on, callback([](RankReader& own, auto, auto... message) { own.send(message...); }));
  OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(
      on, callback([](RankReader& own, auto, auto request) { own.end(request); }));
  OTF2_EvtReaderCallbacks_SetMpiRecvCallback(
      on, callback([](RankReader& own, auto, auto from, auto comm, auto tag, auto) {
        own.add(own.message(Op::receive, from, comm, tag));
      }));
  OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(
      on, callback([](RankReader& own, auto, auto request) { own.begin(request); }));
  OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(
      on, callback([](RankReader& own, auto, auto from, auto comm, auto tag, auto, auto request) {
        own.end(request, own.message(Op::receive, from, comm, tag));
      }));
  OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(
      on, callback([](RankReader& own, auto, auto request) { own.cancel(request); }));
  OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(
      on, callback([](RankReader& own, auto, auto kind, auto comm, auto root, auto sent, auto) {
        own.add(own.collective(kind, comm, root, sent));
      }));
  OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(
      on, callback([](RankReader& own, auto, auto request) { own.begin(request); }));
  OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(
      on, callback([](RankReader& own, auto, auto kind, auto comm, auto root, auto sent, auto,
                      auto request) { own.end(request, own.collective(kind, comm, root, sent)); }));
}

}  // namespace

TracedRank read_location(Archive& archive, OTF2_LocationRef location, Rank rank, SiteTable& sites) {
  const std::unique_ptr<OTF2_EvtReaderCallbacks, void (*)(OTF2_EvtReaderCallbacks*)> callbacks(
      OTF2_EvtReaderCallbacks_New(), OTF2_EvtReaderCallbacks_Delete);
  listen_to_regions(callbacks.get());
  listen_to_messages(callbacks.get());
  RankReader reader(archive, rank, sites);
  archive.read_events(location, callbacks.get(), reader);
  return reader.finish();
}

}  // namespace gridcube::replay::otf2
